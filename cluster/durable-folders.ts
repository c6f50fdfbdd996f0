/** Folders that outlast a power cut, for those who write files of their own and know nothing of a backend's. */
export { createFolder, syncFolder } from "../backend/storage/disk-directory.ts";
