import { rootScope, ScopedGrant } from '@picomq/auth'
import { expect, test } from 'vitest'
import { createWorld, recordsOf, settled } from './world.js'

const records = recordsOf('a')
const calls = {
  read: (handle) => handle.read({ offset: 0, maxBytes: 1 }),
  follow: async (handle) => handle.follow(() => {})(),
  append: (handle) => handle.append({ records }),
  claim: (handle) => handle.append({ producer: { id: 'p', epoch: 0, seq: 0 } }),
  trim: (handle) => handle.trim(0),
  appendAndClose: (handle) => handle.append({ records, close: true }),
  close: (handle) => handle.append({ close: true }),
}

test.each([
  ['head', []],
  ['read', ['read', 'follow']],
  ['append', ['append', 'claim']],
  ['close', ['close']],
  ['appendAndClose', ['append', 'claim', 'appendAndClose', 'close']],
  ['trim', ['trim']],
])('a handle that is opened to %s does nothing else', async (purpose, allowed) => {
  const node = await (await createWorld()).start()
  await node.create('/t')
  const handle = await settled(node.session.open('/t', 0, purpose))
  for (const [name, call] of Object.entries(calls)) {
    const outcome = await settled(
      call(handle).then(
        () => 'done',
        ({ code }) => code,
      ),
    )
    expect([name, outcome]).toEqual([name, allowed.includes(name) ? 'done' : 'permission_denied'])
  }
})

test('a tenant is shown its own names, and its own text unchanged', async () => {
  const node = await (await createWorld()).start()
  const grant = new ScopedGrant({
    ...rootScope,
    streams: [{ prefix: '/acme/' }],
    autoPrefixStreams: true,
  })
  const session = node.service.gateway({ authenticate: () => grant }).authenticate('', 'pico')
  await settled(session.create('/t', {}))
  const writer = await settled(session.open('/t', 0, 'append'))
  expect(writer.topic.name).toBe('/t')
  await settled(writer.append({ records, writerSeq: '/acme/b' }))
  const error = await settled(writer.append({ records, writerSeq: '/acme/a' }).catch((it) => it))
  expect(error.message).toMatch(/^\/acme\/t: /)
  expect(session.messageOf(error)).toBe('/t: the sequence "/acme/a" does not sort after "/acme/b"')
})
