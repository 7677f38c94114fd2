import { type LucideIcon, Phone as PhoneIcon } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { accountText } from '../text/account-text.ts';
import type { ScreenProps } from './common/screen-props.ts';
import { SCREENS, type Screen } from './screens.ts';

/**
 * Which screen is open; none means the phone. A call that begins covers the screen with the phone, which later
 * says how the call ended. The choice is kept out of the URL, and so out of the browser's history.
 */
export function useTabs(callBegins: boolean) {
  const [screen, setScreen] = useState<Screen>();
  const [covered, setCovered] = useState(false);
  const [began, setBegan] = useState(false);
  if (callBegins !== began) {
    setBegan(callBegins);
    if (callBegins) setCovered(true);
  }
  function open(next: Screen | undefined) {
    setScreen(next);
    setCovered(false);
    scrollTo(0, 0);
  }
  return { screen, onPhone: covered || !screen, open };
}

interface Props extends ScreenProps {
  current: Screen | undefined;
  onOpen(screen: Screen | undefined): void;
}

export function Tabs({ current, onOpen, ...props }: Props) {
  return (
    <nav className="tabs" aria-label={accountText.shell.tabs}>
      <Tab
        label={accountText.shell.phone}
        icon={PhoneIcon}
        current={!current}
        onClick={() => onOpen(undefined)}
      />
      {SCREENS.map((screen) => (
        <Tab
          key={screen.name}
          label={accountText[screen.name].title}
          icon={screen.icon}
          current={screen === current}
          onClick={() => onOpen(screen)}
        >
          {screen.Badge && <screen.Badge {...props} />}
        </Tab>
      ))}
    </nav>
  );
}

interface TabProps {
  label: string;
  icon: LucideIcon;
  current: boolean;
  onClick(): void;
  children?: ReactNode;
}

function Tab({ label, icon: Icon, current, onClick, children }: TabProps) {
  return (
    <button type="button" aria-current={current ? 'page' : undefined} onClick={onClick}>
      <Icon size={20} />
      {label}
      {children}
    </button>
  );
}
