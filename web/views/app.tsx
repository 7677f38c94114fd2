import type { Root } from 'react-dom/client';
import type { Account } from '../account/account.ts';
import { Navigation, type Screen } from '../account/navigation.ts';
import { names } from '../contacts/sections.ts';
import { ContactNames } from './contacts/contact-name.ts';
import { Invitation } from './invitation.tsx';
import { Obstacle } from './obstacle.tsx';
import { PhoneScreen } from './phone-screen.tsx';
import { RecoveryCodeKeeper } from './settings/recovery-code.tsx';
import { SignIn } from './sign-in.tsx';
import { useBook } from './use-book.ts';

export function showApp(root: Root): void {
  const navigation: Navigation = new Navigation((screen) => root.render(viewOf(screen, navigation)));
}

function viewOf(screen: Screen, { enter, dropInvitation }: Navigation) {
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
  const vault = useBook(account);
  return (
    <ContactNames value={vault ? names.of(vault) : {}}>
      <RecoveryCodeKeeper>
        <PhoneScreen account={account} />
      </RecoveryCodeKeeper>
    </ContactNames>
  );
}
