import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FILE_LIMITS } from '../../../shared/base/limits.ts';
import { ImportError, importUsers, readUsers } from './import.ts';

const read = (file) => readUsers(Buffer.from(file), 'minitrue.test', new Set(['obrien@minitrue.test'])).users;

function refusalOf(file) {
  try {
    return read(file);
  } catch (error) {
    if (!(error instanceof ImportError)) throw error;
    return error;
  }
}

test.each([
  ['a clean file', 'user\nsmith\njulia\n'],
  ['no last line break', 'user\nsmith\njulia'],
  ['every kind of line break', 'user\r\nsmith\rjulia\n'],
  ['a byte-order mark', '\ufeffuser,name\nsmith,W\njulia,J\n'],
  ['UTF-16, as "Unicode Text"', Buffer.from('\ufeffname\tuser\r\nWé\tsmith\r\nJ\tjulia\r\n', 'utf16le')],
  ['Latin-1 in another column', Buffer.from('name;user\nZoë;smith\nRenée;julia\n', 'latin1')],
  ['semicolons, with commas in cells', 'name;user\nSmith, W.;smith\n"J; x";julia\n'],
  ['tabs, with an empty first cell', 'name\tuser\n\tsmith\nJ\tjulia\n'],
  ["Excel's hint", 'sep=|\nname|user\nW|smith\nJ|julia\n'],
  ['capitals, spaces and quotes', ' USER ,"Name"\n Smith ,W\n"JULIA\u00a0",J\n'],
  ['a title and empty rows', '"Staff, 1984",\n,\n\nname,User\n\nW,smith\n,\nJ,julia\n,,\n'],
  ['an empty first column', ',user,\n,smith,\n,julia,\n'],
  ['a line break in a cell', 'note,user\n"two\nlines",smith\n,julia\n'],
  ['addresses', 'user\nsmith@Minitrue.test\nsip:julia@minitrue.test\n'],
  ['cells marked as text', 'user\n\'smith\n"=""julia"""\n'],
])('%s gives the same users', (_, file) => {
  expect(read(file)).toEqual(['smith', 'julia']);
});

test.each([
  ['no_header', '', []],
  ['no_header', 'smith\njulia\n', []],
  ['no_header', 'username\nsmith\n', []],
  ['no_header', 'PK\x03\x04\0\0"x"y', []],
  ['no_users', 'user\n\n', []],
  ['two_columns', 'Staff\nuser,User\na,b\n', [2]],
  ['bad_quote', 'user,name\nsmith,W\njulia,"J\nsyme,S\n', [3]],
  ['bad_quote', '"Staff\nuser\nsmith\n', [1]],
  ['header_again', 'user\nsmith\nUser\njulia\n', [3]],
  ['extra_cells', 'name,user\nSmith, Winston,smith\n', [2]],
  ['extra_cells', 'user\nsmith,julia\n', [2]],
  ['empty_name', 'name,user\nW,smith\nJ,\nS\n', [3, 4]],
  ['bad_name', `Staff\n\nnote,user\n"a\nb\nc",zoë\n\n,tom parsons\n,${'x'.repeat(49)}\n,=1+1`, [4, 6, 7, 8]],
  ['bad_name', 'sep=;\r\nuser;name\r\n#REF!;W\r\n', [2]],
  ['bad_name', Buffer.from('user\nzoë\n', 'latin1'), [2]],
  ['other_domain', 'user\nsmith@miniluv.test\n', [2]],
  ['rounded', 'user;n\n4.47701E+11;\n4,47701E+11;\n', [2, 3]],
  ['total', 'user,hours\nsmith,90\nTotal,90\n', [3]],
  ['repeated', 'user\nsmith\njulia\nSMITH\nsmith@minitrue.test\n', [2, 4, 5]],
  ['user_exists', 'user\nsmith\nOBrien\n', [3]],
])('%s: %j is refused at rows %j', (code, file, rows) => {
  expect(refusalOf(file).faults).toEqual([{ code, rows }]);
});

test('the limits are as stated', () => {
  const names = (count) => `user\n${Array.from({ length: count }, (_, i) => `u${i}`).join('\n')}`;
  expect(read(names(FILE_LIMITS.importRows - 1))).toHaveLength(FILE_LIMITS.importRows - 1);
  expect(refusalOf(names(FILE_LIMITS.importRows)).faults).toEqual([{ code: 'too_many', rows: [] }]);
  const columns = (count) => `user${',x'.repeat(count - 1)}${','.repeat(1000)}\nsmith`;
  expect(read(columns(FILE_LIMITS.importColumns))).toEqual(['smith']);
  expect(refusalOf(columns(FILE_LIMITS.importColumns + 1)).faults).toEqual([{ code: 'too_wide', rows: [] }]);
  expect(refusalOf(Buffer.alloc(FILE_LIMITS.importBytes + 1)).faults).toEqual([
    { code: 'too_large', rows: [] },
  ]);
});

test('one line names every kind of fault with its rows, and nobody', () => {
  const { message } = refusalOf(`user\nobrien\n${'tom parsons\n'.repeat(12)}`);
  expect(message).toMatch(
    /^Nobody was imported\. In row 2, the user exists.* In row 3, .*row 12 and 2 more, that is not/,
  );
  expect(message).not.toMatch(/obrien|parsons|\n/);
});

test('any text is either read or refused', () => {
  const piece = fc.constantFrom('user', 'a', 'b', ',', ';', '\t', '"', '\n', '\r', ' ', '\0', '\ufeff');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
      const result = refusalOf(pieces.join(''));
      expect((result.faults ?? result).length).toBeGreaterThan(0);
    }),
    { seed: 1984, numRuns: 300 },
  );
});

/** The bytes of the file for a mail merge. */
async function merged(file) {
  const accounts = {
    list: async () => [],
    addAll: async (users) =>
      users.map((user) => ({ address: `${user}@minitrue.test`, inviteUrl: `link-${user}` })),
  };
  const { csv, encoding } = await importUsers(
    { accounts, config: { domain: 'minitrue.test' } },
    Buffer.from(file),
  );
  return Buffer.from(csv, encoding);
}

const SMITH = 'smith@minitrue.test,link-smith';

test.each([
  ['no other column', 'user\nsmith', `user,invitation\r\n${SMITH}`],
  [
    'a title, empty rows and a short row',
    'Staff\n\nName,User,Room\nZoë,smith,007\n,,\n"J, ""x""\ny",julia',
    `user,invitation,Name,Room\r\n${SMITH},Zoë,007\r\njulia@minitrue.test,link-julia,"J, ""x""\ny",`,
  ],
  [
    'headings that clash or are missing',
    ',user,Invitation,a,A,,\n,smith,old,1,2,3,',
    `user,invitation,Invitation_2,a,A_2,column\r\n${SMITH},old,1,2,3`,
  ],
  ['semicolons', 'user;n\nsmith;1,5', 'user;invitation;n\r\nsmith@minitrue.test;link-smith;"1,5"'],
  ['UTF-16', Buffer.from('\ufeffn\tuser\r\nЮля\tsmith', 'utf16le'), `user,invitation,n\r\n${SMITH},Юля`],
  [
    'formulas',
    'user,=a,b,c,d\nsmith,=1+1," @x",+44 20,x;=1',
    `user,invitation,'=a,b,c,d\r\n${SMITH},'=1+1,'@x,'+44 20,"x;=1"`,
  ],
])('the file for a mail merge, from one with %s', async (_, file, expected) => {
  expect(String(await merged(file))).toBe(`\ufeff${expected}\r\n`);
});

test('a file in a code page keeps its bytes', async () => {
  const name = '\xde\xeb\xff O\x92Brien';
  const bytes = await merged(Buffer.from(`n,user\n${name},smith`, 'latin1'));
  expect(bytes.toString('latin1')).toBe(`user,invitation,n\r\n${SMITH},${name}\r\n`);
});

test('exported addresses stay text in a spreadsheet, and can be imported again', async () => {
  const users = ['+4420', '-1', '007', 'smith'];
  const csv = await merged(['user', ...users].join('\n'));
  for (const cell of parse(csv, { bom: true }).flat()) expect(cell).not.toMatch(/^[-+=@]|^[\d.]+$/);
  expect(read(csv)).toEqual(users);
});
