import { createRoot } from 'react-dom/client';
import '../styles/base.css';
import '../styles/layout.css';
import '../styles/forms.css';
import '../styles/admin.css';
import { AdminPage } from './admin-page.tsx';

createRoot(document.getElementById('root') as HTMLElement).render(<AdminPage />);
