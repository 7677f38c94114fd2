/** A transform that does nothing: what the browser itself spends on handing frames to a worker and back. */
interface TransformEvent extends Event {
  transformer: TransformStream;
}

addEventListener('rtctransform', (event) => {
  const { readable, writable } = (event as TransformEvent).transformer;
  void readable.pipeTo(writable);
});
