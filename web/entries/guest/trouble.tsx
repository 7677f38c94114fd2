import { Failure, type FailureCode } from '../../base/failure.ts';
import { fill, type Message, text } from '../../text/text.ts';
import { Notice } from '../../views/common/notice.tsx';
import type { CorrespondenceState } from './correspondence.ts';

type Props = Pick<CorrespondenceState, 'trouble'>;

/** Why a message was not sent, or the replies were not opened. */
export const Trouble = ({ trouble }: Props) => trouble && <Notice warning {...messageFor(trouble)} />;

function messageFor(trouble: NonNullable<Props['trouble']>): Message {
  if (!(trouble instanceof Failure)) return fill(text.messages.mistakes[trouble.type], trouble);
  const failures: Partial<Record<FailureCode, Message>> = {
    ...text.failures,
    link_unknown: text.guest.obstacles.unknown,
    server_unreachable: text.guest.obstacles.offline,
    overloaded: text.messages.notNow,
    too_many_requests: text.messages.notNow,
    outdated: text.messages.notNow,
  };
  return failures[trouble.code] ?? text.failures.unexpected;
}
