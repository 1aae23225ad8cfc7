import {
  Boxes,
  KeyRound,
  LogOut,
  Plug,
  ScrollText,
  Search,
  SearchX,
  SunMoon,
  Trash2,
  User,
  Users,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { AuditPage } from "./access/audit";
import { KeysPage } from "./access/keys";
import { RolesPage } from "./access/roles";
import { SignIn, signOut } from "./access/sign_in";
import { UserPage, UsersPage } from "./access/users";
import { HomePage, SearchPage } from "./catalog/browse";
import { ConnectPage } from "./catalog/connect";
import { ResourcePage } from "./catalog/resource";
import { TrashPage } from "./catalog/trash";
import { OverviewPage } from "./maintenance/overview";
import { go, href, useRoute } from "./route";
import { IdentityContext, useGet, useIdentity } from "./server/queries";
import { useKey } from "./server/session";
import type { Identity } from "./server/types";
import { switchTheme } from "./theme";
import { Form } from "./ui/forms";
import { Empty, Loaded } from "./ui/state";

interface Section {
  label: string;
  icon: LucideIcon;
  forAdmins?: boolean;
  pages: Record<string, ReactNode>;
}

const sections: Section[] = [
  {
    label: "Catalog",
    icon: Boxes,
    pages: {
      "": <HomePage />,
      search: <SearchPage />,
      bucket: <ResourcePage kind="bucket" />,
      namespace: <ResourcePage kind="namespace" />,
      table: <ResourcePage kind="table" />,
      view: <ResourcePage kind="view" />,
    },
  },
  { label: "Maintenance", icon: Wrench, pages: { maintenance: <OverviewPage /> } },
  { label: "Trash", icon: Trash2, pages: { trash: <TrashPage /> } },
  { label: "Connect", icon: Plug, pages: { connect: <ConnectPage /> } },
  { label: "My keys", icon: KeyRound, pages: { keys: <KeysPage /> } },
  { label: "Users", icon: User, forAdmins: true, pages: { users: <UsersPage />, user: <UserPage /> } },
  { label: "Roles", icon: Users, forAdmins: true, pages: { roles: <RolesPage /> } },
  { label: "Audit log", icon: ScrollText, forAdmins: true, pages: { audit: <AuditPage /> } },
];

function SearchBox(): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function focusOnSlash(event: KeyboardEvent): void {
      if (event.key !== "/" || (event.target as Element).closest("input, textarea, select")) return;
      event.preventDefault();
      input.current?.select();
    }
    addEventListener("keydown", focusOnSlash);
    return () => removeEventListener("keydown", focusOnSlash);
  }, []);
  return (
    <Form role="search" className="search" onSubmit={(answers) => go(href("search", { for: answers.text("for") }))}>
      <Search />
      <input
        ref={input}
        name="for"
        type="search"
        placeholder="Search"
        aria-label="Search the catalog"
        autoComplete="off"
      />
      <kbd>/</kbd>
    </Form>
  );
}

function Shell(): ReactNode {
  const { page, query } = useRoute();
  const { user, admin } = useIdentity();
  const main = useRef<HTMLElement>(null);
  const allowed = sections.filter((section) => admin || !section.forAdmins);
  const current = allowed.find((section) => Object.hasOwn(section.pages, page));
  // A new page starts at its top, for the keyboard too.
  useEffect(() => main.current?.focus(), [page, query.name]);
  return (
    <div className="shell">
      <aside>
        <a className="brand" href={href("")}>
          <img src="/assets/icon.svg" alt="" />
          Nilas
        </a>
        <SearchBox />
        <nav aria-label="Main">
          {allowed.map((section) => (
            <a
              key={section.label}
              href={href(Object.keys(section.pages)[0] ?? "")}
              aria-current={section === current ? "page" : undefined}
            >
              <section.icon />
              {section.label}
            </a>
          ))}
        </nav>
        <footer>
          <span title={user}>{user}</span>
          <button
            className="icon"
            aria-label="Switch between light and dark"
            title="Light or dark"
            onClick={switchTheme}
          >
            <SunMoon />
          </button>
          <button className="icon" aria-label="Sign out" title="Sign out" onClick={() => void signOut()}>
            <LogOut />
          </button>
        </footer>
      </aside>
      <main ref={main} tabIndex={-1} className="stack" key={`${page} ${query.name}`}>
        {current?.pages[page] ?? (
          <Empty icon={SearchX} title="There is no such page for you">
            <a href={href("")}>Go to the catalog</a>
          </Empty>
        )}
      </main>
    </div>
  );
}

function SignedIn(): ReactNode {
  return (
    <Loaded from={useGet<Identity>("/whoami")}>
      {(identity) => (
        <IdentityContext value={identity}>
          <Shell />
        </IdentityContext>
      )}
    </Loaded>
  );
}

export function App(): ReactNode {
  const key = useKey();
  return useRoute().page !== "welcome" && key ? <SignedIn key={key.accessKeyId} /> : <SignIn />;
}
