import { useState } from 'react';
import type { Imported, Invitation } from '../../../shared/api/admin.ts';
import { Field } from '../../views/common/fields.tsx';
import { Notice } from '../../views/common/notice.tsx';
import type { AdminApi } from './api.ts';
import { useAttempt } from './attempt.tsx';
import { InvitationDialog } from './dialogs.tsx';
import { admin } from './text.ts';

interface Props {
  api: AdminApi;
  onChange(): void;
}

export function AddPeople(props: Props) {
  return (
    <section className="card stack add-people" aria-labelledby="add">
      <h2 id="add">{admin.invite.title}</h2>
      <Invite {...props} />
      <Import {...props} />
    </section>
  );
}

function Invite({ api, onChange }: Props) {
  const { busy, run, notice } = useAttempt();
  const [name, setName] = useState('');
  const [invitation, setInvitation] = useState<Invitation>();
  async function invite() {
    setInvitation((await api.change('invite', name)) as Invitation);
    setName('');
    onChange();
  }
  return (
    <>
      <form
        className="stack tight"
        onSubmit={(event) => {
          event.preventDefault();
          void run(invite);
        }}
      >
        <Field
          label={admin.invite.name}
          value={name}
          onChange={(event) => setName(event.target.value)}
          maxLength={320}
          autoComplete="off"
          required
        />
        {notice}
        <button type="submit" className="button primary" aria-disabled={busy}>
          {admin.invite.submit}
        </button>
      </form>
      {invitation && <InvitationDialog {...invitation} onClose={() => setInvitation(undefined)} />}
    </>
  );
}

function Import({ api, onChange }: Props) {
  const words = admin.import;
  const { busy, run, notice } = useAttempt();
  /** Every import of this visit stays, because its links are shown nowhere else. */
  const [saved, setSaved] = useState<{ count: number; url: string }[]>([]);
  async function upload(form: HTMLFormElement) {
    const file = new FormData(form).get('file') as File;
    // A browser will not read the file again once it has been mended, unless it is chosen again.
    const { invitations, csv, encoding }: Imported = await api.import(file).finally(() => form.reset());
    const content = encoding === 'latin1' ? Uint8Array.from(csv, (byte) => byte.charCodeAt(0)) : csv;
    const url = URL.createObjectURL(new Blob([content], { type: 'text/csv' }));
    setSaved([...saved, { count: invitations.length, url }]);
    onChange();
  }
  return (
    <form
      className="stack tight import"
      onSubmit={(event) => {
        event.preventDefault();
        const form = event.currentTarget;
        void run(() => upload(form));
      }}
    >
      <Field
        label={words.file}
        hint={words.hint}
        name="file"
        type="file"
        accept=".csv,.tsv,.txt,text/csv"
        required
      />
      <button type="submit" className="button" aria-disabled={busy}>
        {words.submit}
      </button>
      {notice}
      {saved.map(({ count, url }) => (
        <Notice key={url} {...words.done(count)}>
          <a href={url} download={words.fileName}>
            {words.download}
          </a>
        </Notice>
      ))}
    </form>
  );
}
