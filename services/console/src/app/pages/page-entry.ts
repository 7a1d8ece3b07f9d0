import type { LucideIcon } from 'lucide-react';
import type { ComponentType } from 'react';
import type { Session } from '../api/session.tsx';

export const SECTIONS = ['Context', 'Collaboration', 'Oversight', 'Administration'] as const;

export interface PageEntry {
  /** Below /dashboard. */
  path: string;
  /** The page also gets the paths below its own, and picks among them with `SubPages`. */
  nested?: true;
  title: string;
  icon: LucideIcon;
  /** Where it is listed: in the navigation, in the profile menu, or nowhere. */
  section?: (typeof SECTIONS)[number] | 'Profile';
  /** Without it, everyone is offered the page. */
  offered?(session: Session): boolean;
  /** Shown after the title in the navigation. */
  Count?: ComponentType;
  /** Always `lazy`, so that a page's code is loaded when it is opened. */
  View: ComponentType;
}

export const forAdministrators = ({ administrator }: Session): boolean => administrator;
