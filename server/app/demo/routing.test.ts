import { describe, expect, test } from 'vitest';
import {
  headerValue,
  headerValues,
  type ParsedRequest,
  type ParsedResponse,
  parseMessage,
} from '../../sip/edge/index.ts';
import { routeRequest, routeResponse } from './routing.ts';

const miniluv = { domain: 'miniluv.test', host: '127.0.0.1', port: 5013 };
const routes = { self: { host: '127.0.0.1', port: 5020 }, neighbours: [miniluv] };
const SENDER = 'SIP/2.0/TLS 127.0.0.1:5003;branch=z9hG4bKone';
const OWN_ROUTE = '<sip:127.0.0.1:5020;transport=tls;lr>';

function parse(start: string, method: string, lines: string[], toTag = '') {
  const dialog = ['From: <sip:a@minitrue.test>;tag=1', `To: <sip:b@miniluv.test>${toTag}`, 'Call-ID: c'];
  return parseMessage(
    Buffer.from([start, ...lines, ...dialog, `CSeq: 1 ${method}`, '', 'v=0\r\n'].join('\r\n')),
  );
}

function send(method: string, uri: string, lines: string[] = [], toTag = '') {
  const request = parse(`${method} ${uri} SIP/2.0`, method, [`Via: ${SENDER}`, ...lines], toTag);
  return routeRequest(request as ParsedRequest, 7, routes);
}

const answer = (vias: string[]) =>
  routeResponse(
    parse(
      'SIP/2.0 200 OK',
      'INVITE',
      vias.map((via) => `Via: ${via}`),
    ) as ParsedResponse,
    routes,
  );
const viasOf = (delivery: ReturnType<typeof send>) => headerValues(delivery?.message.headers ?? [], 'Via');

describe('a request', () => {
  test('goes to its domain with the proxy on the route, one hop fewer and the same body', () => {
    const delivery = send('INVITE', 'sip:b@miniluv.test', ['Max-Forwards: 9']);
    expect(delivery).toMatchObject({ to: miniluv, message: { uri: 'sip:b@miniluv.test', body: 'v=0\r\n' } });
    expect(delivery?.message.headers).toContainEqual(['Record-Route', OWN_ROUTE]);
    expect(headerValues(delivery?.message.headers ?? [], 'Max-Forwards')).toEqual(['8']);
  });

  test("in a dialog goes to the server's Contact, without the proxy's Route", () => {
    const delivery = send('BYE', 'sip:127.0.0.1:5013;transport=tls', [`Route: ${OWN_ROUTE}`], ';tag=2');
    expect(delivery?.to).toBe(miniluv);
    expect(headerValue(delivery?.message.headers ?? [], 'Route')).toBeUndefined();
  });

  test('and its CANCEL leave on one branch', () => {
    expect(viasOf(send('CANCEL', 'sip:b@miniluv.test'))).toEqual(
      viasOf(send('INVITE', 'sip:b@miniluv.test')),
    );
  });

  test.each([
    ['sip:b@minipax.test', [], 403],
    ['sip:127.0.0.1:5014', [], 403],
    ['tel:101', [], 403],
    ['sip:b@miniluv.test', ['Max-Forwards: 0'], 483],
  ])('to %s with %j gets %i, and an ACK nothing', (uri, lines, status) => {
    expect(send('INVITE', uri, lines)).toMatchObject({ to: 7, message: { status } });
    expect(send('ACK', uri, lines)).toBeUndefined();
  });
});

describe('a response', () => {
  const [own = ''] = viasOf(send('INVITE', 'sip:b@miniluv.test'));

  test("returns on its request's connection, without the proxy's Via", () => {
    const delivery = answer([own, SENDER]);
    expect(delivery?.to).toBe(7);
    expect(viasOf(delivery)).toEqual([SENDER]);
  });

  test('is dropped unless its request passed through the proxy', () => {
    expect(answer([SENDER, SENDER])).toBeUndefined();
    expect(answer([own])).toBeUndefined();
  });
});
