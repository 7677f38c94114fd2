import { type ReactNode, useEffect, useSyncExternalStore } from 'react';
import type { Root } from 'react-dom/client';
import type { Account } from '../features/account/account.ts';
import { Navigation, type Screen } from '../features/account/navigation.ts';
import { names } from '../features/contacts/sections.ts';
import { ContactNames } from './common/contact-name.ts';
import { useLanguage } from './common/language-picker.tsx';
import { Obstacle } from './common/obstacle.tsx';
import { useAccountData } from './common/use-account-data.ts';
import { LockScreen } from './lock-screen.tsx';
import { PhoneScreen } from './phone-screen.tsx';
import { BrowserLock } from './settings/lock.tsx';
import { RecoveryCodeProvider } from './settings/recovery-code.tsx';
import { Invitation } from './sign-in/invitation.tsx';
import { SignIn } from './sign-in/sign-in.tsx';

export function showApp(root: Root): void {
  const navigation: Navigation = new Navigation((screen) =>
    root.render(<App screen={screen} navigation={navigation} />),
  );
}

function App({ screen, navigation }: { screen: Screen; navigation: Navigation }) {
  const { enter, dropInvitation, eraseAll, screenLock } = navigation;
  useLanguage();
  const { locked } = useSyncExternalStore(screenLock.subscribe, () => screenLock.state);
  const phone = screen.name === 'phone' ? screen.account.phone : undefined;
  const lockScreen = locked && <LockScreen screenLock={screenLock} phone={phone} onErase={eraseAll} />;
  if (lockScreen && !phone) return lockScreen;
  switch (screen.name) {
    case 'locked':
      return null;
    case 'obstacle':
      return <Obstacle failure={screen.failure} />;
    case 'invitation':
      return <Invitation key={screen.token} {...screen} onEnter={enter} onLeave={dropInvitation} />;
    case 'sign-in':
      return <SignIn {...screen} onEnter={enter} />;
    case 'phone':
      return (
        <BrowserLock value={screenLock}>
          <OpenAccount
            key={screen.account.address}
            account={screen.account}
            cover={!screen.borrowed && lockScreen}
          />
        </BrowserLock>
      );
  }
}

/** A `cover` takes the place of all that the account shows, while its phone stays open. */
function OpenAccount({ account, cover }: { account: Account; cover: ReactNode }) {
  const vault = useAccountData(account);
  // If a fault takes the screen away, no call may go on behind it, and none may seem to ring here.
  useEffect(() => () => account.phone.close(), [account]);
  return (
    <ContactNames value={vault ? names.of(vault) : {}}>
      <RecoveryCodeProvider address={account.address}>
        {cover || <PhoneScreen account={account} />}
      </RecoveryCodeProvider>
    </ContactNames>
  );
}
