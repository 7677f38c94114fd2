/** The files of a call. A pure reducer. Each side has at most one file under way. */
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import type { MessageOf } from '../../../shared/call-keys/in-call.ts';

type Side = 'here' | 'there';

export interface CallFile extends Omit<MessageOf<'file'>, 'type'> {
  from: Side;
  status: 'offered' | MessageOf<'file-status'>['status'];
  /** How much of it has been sent or received, from 0 to 1. */
  share: number;
  /** Of a file that has arrived whole. */
  content?: Blob | undefined;
}

export type FileEvent = { type: 'file_moved' } & Pick<CallFile, 'key' | 'share' | 'content'>;

export const isUnderWay = ({ status }: CallFile): boolean => status === 'offered' || status === 'accepted';

export const fileFrom = (files: CallFile[], side: Side): CallFile | undefined =>
  files.find((file) => file.from === side && isUnderWay(file));

export function withOffer(files: CallFile[], from: Side, { key, name, size }: MessageOf<'file'>): CallFile[] {
  const isTooMany =
    from === 'there' && files.filter((file) => file.from === from).length >= CLIENT_LIMITS.fileOffers;
  if (isTooMany || fileFrom(files, from) || files.some((file) => file.key === key)) return files;
  return [...files, { key, name, size, from, status: 'offered', share: 0 }];
}

/** Either side can stop a file. Only the receiver can accept it, or say that it has arrived. */
export const withStatus = (
  files: CallFile[],
  by: Side,
  { key, status }: MessageOf<'file-status'>,
): CallFile[] =>
  files.map((file) => {
    const isDue = by !== file.from && file.status === (status === 'accepted' ? 'offered' : 'accepted');
    return file.key === key && (status === 'stopped' ? isUnderWay(file) : isDue) ? { ...file, status } : file;
  });

export const withProgress = (files: CallFile[], { key, share, content }: FileEvent): CallFile[] =>
  files.map((file) => (file.key === key && file.status === 'accepted' ? { ...file, share, content } : file));

/** What has arrived can still be saved, and the person is told of what has not. */
export const afterCall = (files: CallFile[]): CallFile[] =>
  files.flatMap((file) => {
    if (file.content) return { ...file, status: 'done' };
    return isUnderWay(file) ? { ...file, status: 'stopped' } : [];
  });
