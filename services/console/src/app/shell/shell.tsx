import { AppShell, Box, Burger, Group, Text } from '@mantine/core';
import { useDidUpdate, useDisclosure } from '@mantine/hooks';
import { Component, type ReactNode, Suspense, useRef } from 'react';
import { Link, NavLink, Route, Routes, useLocation } from 'react-router';
import { useSession } from '../api/session.tsx';
import { PAGES } from '../pages/index.ts';
import { type PageEntry, SECTIONS } from '../pages/page-entry.ts';
import { NotFound } from '../ui/page.tsx';
import { Loading, Problem } from '../ui/states.tsx';
import { Toasts } from '../ui/toasts.tsx';
import { ProfileMenu } from './profile-menu.tsx';

function Navigation({ pages, onChoose }: { pages: PageEntry[]; onChoose(): void }): ReactNode {
  return SECTIONS.map((section) => {
    const listed = pages.filter((page) => page.section === section);
    if (listed.length === 0) return null;
    return (
      <div key={section}>
        {section !== SECTIONS[0] && <div className="nav-heading">{section}</div>}
        {listed.map(({ path, title, icon: Icon, Count }) => (
          <NavLink key={path} to={`/${path}`} className="nav-link" onClick={onChoose}>
            <Icon size={16} />
            {title}
            {Count && <Count />}
          </NavLink>
        ))}
      </div>
    );
  });
}

/** Keeps the navigation when a page fails to draw or to load, as an open tab's pages do after an upgrade. */
class CrashGuard extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      <Problem error={new Error(`This page could not be shown: ${error.message}`)} retry={() => location.reload()} />
    );
  }
}

export function Shell(): ReactNode {
  const session = useSession();
  const pages = PAGES.filter(({ offered }) => offered?.(session) ?? true);
  const [menuOpen, menu] = useDisclosure();
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);

  useDidUpdate(() => {
    menu.close();
    // A keyboard or screen reader starts at the new page, except while it moves along a row of tabs.
    if (document.activeElement?.role === 'tab') return;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [pathname]);

  return (
    <AppShell
      header={{ height: 48 }}
      navbar={{ width: 236, breakpoint: 'sm', collapsed: { mobile: !menuOpen } }}
      padding="lg"
      transitionDuration={0}
    >
      <AppShell.Header>
        <a className="skip" href="#content">
          Skip to content
        </a>
        <Group h="100%" px="md" gap="sm" wrap="nowrap">
          <Burger
            opened={menuOpen}
            onClick={menu.toggle}
            hiddenFrom="sm"
            size="sm"
            aria-label="Menu"
            aria-expanded={menuOpen}
          />
          <Link to="/" className="brand">
            <svg width="20" height="20" viewBox="0 0 24 24" aria-hidden="true">
              <path d="M2 4q10-4 20 0l-5 18q-5-2-10 0z" />
            </svg>
            Keystone
          </Link>
          <Box flex={1} miw={0}>
            <Text c="dimmed" truncate visibleFrom="xs">
              {session.me.organisation_name}
            </Text>
          </Box>
          <ProfileMenu pages={pages} />
        </Group>
      </AppShell.Header>
      <AppShell.Navbar
        p="xs"
        aria-label="Pages"
        visibleFrom={menuOpen ? undefined : 'sm'}
        style={{ overflowY: 'auto' }}
      >
        <Navigation pages={pages} onChoose={menu.close} />
      </AppShell.Navbar>
      <AppShell.Main id="content" ref={main} tabIndex={-1}>
        <Box maw={1180} mx="auto">
          <CrashGuard key={pathname.split('/')[1]}>
            <Suspense fallback={<Loading />}>
              <Routes>
                {pages.map(({ path, nested, View }) => (
                  <Route key={path} path={nested ? `${path}/*` : `/${path}`} element={<View />} />
                ))}
                <Route path="*" element={<NotFound />} />
              </Routes>
            </Suspense>
          </CrashGuard>
        </Box>
        <Toasts />
      </AppShell.Main>
    </AppShell>
  );
}
