import { createRoot } from 'react-dom/client';
import '../../views/styles/base.css';
import '../../views/styles/layout.css';
import './transit.css';
import { TransitPage } from './transit-page.tsx';

createRoot(document.getElementById('root') as HTMLElement).render(<TransitPage />);
