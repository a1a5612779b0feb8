import { expect, test } from 'vitest'
import { bugs, initialize } from './bugs.js'

test.each([
  ['whose pattern is gone', 's3stream/dist/stream.js', 'no longer holds'],
  ['whose file has moved', 'server/dist/moved.js', 'ENOENT'],
])('a planted bug %s stops the run', (name, file, message) => {
  bugs[name] = [[file, /no such code/, '']]
  expect(() => initialize(name)).toThrow(message)
})
