import { type Call, highlight, type Message, type Party, senderOf, titleOf } from './calls.ts';
import { transit } from './text.ts';

const words = transit.call;
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

/** The newest call shows its INVITE at once. */
export function CallCard({ call, newest }: { call: Call; newest: boolean }) {
  const { at, caller, callee, mode, state, addresses, messages } = call;
  return (
    <article className="card stack">
      <div className="stack tight">
        <div className="heading">
          <small>
            {clock.format(at)} · {words.states[state]}
          </small>
          <code className="mode">{mode}</code>
        </div>
        <h3>
          <Name party={caller} /> {words.called} <Name party={callee} />
        </h3>
      </div>
      <dl>
        <dt>{words.caller}</dt>
        <dd>{knowledgeOf(caller)}</dd>
        <dt>{words.callee}</dt>
        <dd>{knowledgeOf(callee)}</dd>
        <dt>{words.also}</dt>
        <dd>
          {words.always}
          {addresses.length > 0 && ` ${words.addresses}`}
          <span className="addresses">
            {addresses.map((address) => (
              <mark key={address} className="address">
                {address}
              </mark>
            ))}
          </span>
        </dd>
      </dl>
      <div className="messages">
        {messages.map((message, i) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a call's messages are only ever appended
          <RawMessage key={i} message={message} open={newest && i === 0} />
        ))}
      </div>
    </article>
  );
}

const knowledgeOf = ({ sealed, domain }: Party) => (sealed ? words.pseudonym(domain) : words.clear);

function Name({ party: { user, domain, sealed } }: { party: Party }) {
  return sealed ? (
    <span className="name">
      <mark className="sealed">{words.someone}</mark> {words.at(domain)}
    </span>
  ) : (
    <span className="name">
      <mark className="clear">{user}</mark>@{domain}
    </span>
  );
}

function RawMessage({ message, open }: { message: Message; open: boolean }) {
  const pieces = highlight(message.text.trimEnd());
  return (
    <details open={open}>
      <summary>
        <strong>{titleOf(message)}</strong> <small>{words.from(senderOf(message))}</small>
      </summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <pre tabIndex={0}>
        {pieces.map(({ text, kind, offset }) =>
          kind ? (
            <mark key={offset} className={kind}>
              {text}
            </mark>
          ) : (
            text
          ),
        )}
      </pre>
    </details>
  );
}
