import { MemoryStore } from '@picomq/s3stream'
import { expect, test } from 'vitest'
import { JournalStore, pack } from './journal-store.js'
import { checkJournal } from './read-back.js'

test.each(['{"version":2', 'null', '{"version":2,"first":1}', '{"version":{"toString":0}}'])(
  'an object whose header is %s is damaged',
  async (header) => {
    const store = new MemoryStore()
    await store.put('journal/1', [pack([header, '[]'])])
    await expect(new JournalStore(store).read(1)).rejects.toThrow('journal/1 is damaged')
  },
)

test('a snapshot that claims more parts than there could be lacks the first', async () => {
  const snapshot = { id: 'a', position: 1, parts: 2 ** 40 }
  await expect(checkJournal(new JournalStore(new MemoryStore()), snapshot)).rejects.toThrow(
    'snapshot-parts/1-a-0 is missing',
  )
})
