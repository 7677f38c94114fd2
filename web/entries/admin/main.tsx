import { createRoot } from 'react-dom/client';
import '../../views/styles/base.css';
import '../../views/styles/layout.css';
import '../../views/styles/forms.css';
import '../../views/styles/admin.css';
import { loadText } from '../../text/text.ts';
import { AdminPage } from './admin-page.tsx';

void loadText('en').then(() =>
  createRoot(document.getElementById('root') as HTMLElement).render(<AdminPage />),
);
