import type { Incoming, Transport } from './transport.js'

export const fetchTransport: Transport = {
  resends: true,
  send({ method, origin, target, headers, body }) {
    const controller = new AbortController()
    // A cached page could hide newer records, or those of a topic that was created again.
    const init = { method, headers, body, signal: controller.signal, cache: 'no-store' }
    return {
      incoming: fetch(origin + target, init as RequestInit).then(incomingOf),
      // A browser does not say how far a failed request got.
      maybeSent: () => true,
      cancel: () => controller.abort(),
    }
  },
  close() {},
}

function incomingOf(response: Response): Incoming {
  // Safari cannot iterate over a ReadableStream.
  async function* chunks(): AsyncGenerator<Uint8Array> {
    const reader = response.body?.getReader()
    while (reader) {
      const { done, value } = await reader.read()
      if (done) return
      yield value
    }
  }
  return {
    status: response.status,
    header: (name) => response.headers.get(name) ?? undefined,
    chunks,
    async read(onChunk) {
      for await (const chunk of chunks()) onChunk(chunk)
    },
  }
}
