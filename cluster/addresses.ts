/** How nodes' addresses and credentials are written, for those who start nodes and know nothing of the wire. */
export { type Address, parseAddress } from "../proto/channels.ts";
export type { Certificate, Credentials, ServerSecurity } from "../proto/credentials.ts";
