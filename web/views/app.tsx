import type { Root } from 'react-dom/client';
import type { Account } from '../features/account/account.ts';
import { Navigation, type Screen } from '../features/account/navigation.ts';
import { names } from '../features/contacts/sections.ts';
import { ContactNames } from './common/contact-name.ts';
import { useLanguage } from './common/language-picker.tsx';
import { Obstacle } from './common/obstacle.tsx';
import { useAccountData } from './common/use-account-data.ts';
import { PhoneScreen } from './phone-screen.tsx';
import { RecoveryCodeProvider } from './settings/recovery-code.tsx';
import { Invitation } from './sign-in/invitation.tsx';
import { SignIn } from './sign-in/sign-in.tsx';

export function showApp(root: Root): void {
  const navigation: Navigation = new Navigation((screen) =>
    root.render(<App screen={screen} navigation={navigation} />),
  );
}

function App({ screen, navigation: { enter, dropInvitation } }: { screen: Screen; navigation: Navigation }) {
  useLanguage();
  switch (screen.name) {
    case 'obstacle':
      return <Obstacle failure={screen.failure} />;
    case 'invitation':
      return <Invitation key={screen.token} token={screen.token} onEnter={enter} onLeave={dropInvitation} />;
    case 'sign-in':
      return <SignIn {...screen} onEnter={enter} />;
    case 'phone':
      return <OpenAccount key={screen.account.address} account={screen.account} />;
  }
}

function OpenAccount({ account }: { account: Account }) {
  const vault = useAccountData(account);
  return (
    <ContactNames value={vault ? names.of(vault) : {}}>
      <RecoveryCodeProvider address={account.address}>
        <PhoneScreen account={account} />
      </RecoveryCodeProvider>
    </ContactNames>
  );
}
