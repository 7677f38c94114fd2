// Loaded on demand, since it is large.
export { client, ready } from '@serenity-kit/opaque';
