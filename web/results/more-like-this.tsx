import type { Roles } from "../collection/roles.ts";
import { Link } from "../navigation/link.tsx";

export function MoreLikeThis({ id, roles }: { id: string; roles: Roles }) {
  if (roles.highlighted.length + roles.vectors.length === 0) return null;
  return (
    <Link to={{ like: id, sort: "" }} onFollow={() => scrollTo(0, 0)}>
      More like this
    </Link>
  );
}
