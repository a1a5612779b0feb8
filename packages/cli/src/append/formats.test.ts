import { expect, test } from 'vitest'
import { itemsOf, recordOf } from './formats.js'

/** Reads the input whole and a byte at a time, which must come to the same. */
async function read(format, input) {
  const bytes = Buffer.from(input)
  const outcomes = [[bytes], [...bytes].map((byte) => Buffer.of(byte))].map(async (chunks) => {
    const texts = []
    try {
      for await (const lines of itemsOf(chunks, format, undefined)) {
        for (const line of lines) texts.push(String(recordOf(line, format)))
      }
    } catch (error) {
      texts.push(error.message)
    }
    return texts
  })
  const [whole, piecemeal] = await Promise.all(outcomes)
  expect(piecemeal).toEqual(whole)
  return whole
}

const csv = 'id,name\n007,"Zoë ""Z"", Jr"\n1.10,\n'

test.each([
  ['plain', csv],
  ['with a mark and CRLF', `\ufeff${csv.replaceAll('\n', '\r\n')}`],
  ['with CR', csv.replaceAll('\n', '\r')],
  ['with no last line end', csv.trimEnd()],
  ['with semicolons', 'id;name\n007;"Zoë ""Z"", Jr"\n1.10;\n'],
  ['with a line that names them', 'sep=|\r\nid|name\r\n007|"Zoë ""Z"", Jr"\r\n1.10|\r\n'],
  [
    'as UTF-16 with tabs',
    Buffer.from('\ufeffid\tname\r\n007\t"Zoë ""Z"", Jr"\r\n1.10\t\r\n', 'utf16le'),
  ],
  ['with empty rows and columns', '\nid, name ,,\n007,"Zoë ""Z"", Jr",,\n\n,,,\n1.10,,,\n,,,\n'],
])('CSV %s', async (_variant, input) => {
  expect(await read('csv', input)).toEqual([
    '{"id":"007","name":"Zoë \\"Z\\", Jr"}',
    '{"id":"1.10","name":""}',
  ])
})

test.each([
  [Buffer.from('a\nok\nZürich\n', 'latin1'), ['{"a":"ok"}', 'line 3 is not UTF-8']],
  ['a,b\n1,2\n3\n', ['{"a":"1","b":"2"}', 'line 3 has 1 of 2 columns']],
  ['a,b\n1,2,3\n', ['line 2 has a value in column 3']],
  ['a,a\n1,2\n', ['names "a" twice']],
  ['a\n"open\n', ['Quote Not Closed']],
  ['2,1,__proto__\n"x\ny",b,c', ['{"2":"x\\ny","1":"b","__proto__":"c"}']],
])('CSV %j', async (input, expected) => {
  expect(await read('csv', input)).toEqual(expected.map((text) => expect.stringContaining(text)))
})

const values = ['{"n":1.10,"s":"a \\" ],é"}', '12345678901234567890', '[1,2]']
const pretty = '{\n  "n": 1.10,\n  "s": "a \\" ],é"\n}'

test.each([
  ['lines', `${values.join('\n')}\n`],
  ['lines with a mark, CRLF and blanks', `\ufeff${values.join('\r\n\r\n')}`],
  ['an array', `[${values.join()}]`],
  ['a pretty array', `\n[\n${pretty},\r\n\t${values[1]},\n[\n 1,\n 2\n]\n]\n`],
  ['pretty values', `${pretty}\n${values[1]}\n${values[2]}`],
  ['UTF-16', Buffer.from(`\ufeff[${values.join(', ')}]\r\n`, 'utf16le')],
])('JSON as %s', async (_variant, input) => {
  expect(await read('json', input)).toEqual(values)
})

test.each([
  ['[1,2]\n[3]\n', ['[1,2]', '[3]']],
  ['[]', []],
  ['[1,\n2,\n]', ['1', '2', 'line 3 has "]" where the JSON needs a value']],
  ['[1,2', ['1', '2', 'no closing ]']],
  ['{}\n{"a":\n', ['{}', 'starts on line 2 never ends']],
  ['{}\n{"a":"b\n', ['{}', 'line 2 has a string that never ends']],
  ['{"a":[1\n2]}', ['line 1: it is not JSON']],
  ['{},\n{}', ['{}', 'line 1 has ","']],
  [Buffer.from('"Zürich"', 'latin1'), ['line 1: it is not UTF-8']],
])('JSON %j', async (input, expected) => {
  expect(await read('json', input)).toEqual(expected.map((text) => expect.stringContaining(text)))
})
