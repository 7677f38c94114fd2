export interface Message {
  title: string;
  /** What to do about it, or what it means. */
  detail: string;
}

export const message = (title: string, detail: string): Message => ({ title, detail });
