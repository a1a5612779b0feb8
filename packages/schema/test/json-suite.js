// Runs the required cases of the JSON Schema Test Suite against the built validator:
//   node packages/schema/test/json-suite.js CLONE_OF_THE_SUITE
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { format } from '../dist/json/index.js'

const drafts = {
  draft4: 'http://json-schema.org/draft-04/schema#',
  draft6: 'http://json-schema.org/draft-06/schema#',
  draft7: 'http://json-schema.org/draft-07/schema#',
  'draft2019-09': 'https://json-schema.org/draft/2019-09/schema',
  'draft2020-12': 'https://json-schema.org/draft/2020-12/schema',
}

const suite = process.argv[2]
const read = (...path) => readFileSync(join(suite, ...path), 'utf8')
const filesIn = (folder, recursive) =>
  readdirSync(join(suite, folder), { recursive }).filter((name) => name.endsWith('.json'))
const remotes = filesIn('remotes', true).map((file) => ({
  name: `http://localhost:1234/${file}`,
  text: read('remotes', file),
}))

/** The suite's files that a schema refers to, as a registry's references would bring them. */
function importsOf(text, draft) {
  const own = remotes.filter(
    ({ name }) => !/\/(draft|v\d)/.test(name) || name.includes(`/${draft}/`),
  )
  const texts = new Set([text])
  const found = new Set()
  for (const each of text.includes('localhost:1234') ? texts : []) {
    for (const remote of own.filter(({ name }) =>
      new RegExp(`["/]${name.split('/').at(-1)}`).test(each),
    )) {
      found.add(remote)
      texts.add(remote.text)
    }
  }
  return [...found].filter(({ name }) => !text.includes(`"$id":"${name}"`))
}

function verdictOf(source, data) {
  let check
  try {
    check = format.checks(source, 'body').value
  } catch (error) {
    return `the schema is refused: ${error.message}`
  }
  try {
    check(Buffer.from(JSON.stringify(data)))
    return true
  } catch {
    return false
  }
}

let [passed, total] = [0, 0]
for (const [draft, $schema] of Object.entries(drafts)) {
  for (const file of filesIn(`tests/${draft}`, false)) {
    for (const { schema, description, tests } of JSON.parse(read('tests', draft, file))) {
      const text = JSON.stringify(typeof schema === 'object' ? { $schema, ...schema } : schema)
      const source = { type: 'JSON', text, imports: importsOf(text, draft) }
      for (const { data, valid } of tests) {
        const verdict = verdictOf(source, data)
        total++
        if (verdict === valid) passed++
        else console.log(`${draft}/${file}: ${description}: ${verdict}`)
      }
    }
  }
}
console.log(`${passed} of ${total} pass: ${((100 * passed) / total).toFixed(2)}%`)
process.exitCode = passed / total >= 0.997 ? 0 : 1
