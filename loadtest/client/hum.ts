const RATE = 16_000;
const HEADER_BYTES = 44;

/**
 * One second of a WAV file that never falls silent, so that the time to first sound holds no pause of the speaker's.
 * Its pitch wavers, or the browser would take it for noise and remove it.
 */
export function hum(): Buffer {
  const file = Buffer.alloc(HEADER_BYTES + 2 * RATE);
  file.write('RIFF....WAVEfmt ....................data');
  const words = { 4: file.length - 8, 16: 16, 24: RATE, 28: 2 * RATE, 40: 2 * RATE };
  for (const [at, value] of Object.entries(words)) file.writeUInt32LE(value, Number(at));
  // PCM, one channel, two bytes a frame, 16 bits.
  for (const [at, value] of Object.entries({ 20: 1, 22: 1, 32: 2, 34: 16 }))
    file.writeUInt16LE(value, Number(at));
  for (let index = 0; index < RATE; index++) {
    const turn = (2 * Math.PI * index) / RATE;
    file.writeInt16LE(
      Math.round(12_000 * Math.sin(400 * turn + 30 * Math.sin(5 * turn))),
      HEADER_BYTES + 2 * index,
    );
  }
  return file;
}
