import {
  FatalError,
  type HttpClient,
  type HttpResponse,
  httpFailure,
  pause,
  RejectedError,
  TransientError,
} from '@picomq/connector-sdk'
import type { Settings } from './settings.js'

interface Task {
  readonly status: 'enqueued' | 'processing' | 'succeeded' | 'failed' | 'canceled'
  readonly error: { readonly code: string; readonly type: string; readonly message: string } | null
}

const refusingCodes =
  /^(invalid_document_|missing_document_id|invalid_vector|malformed_payload|payload_too_large)|fields_limit/

/** The id of each request's task, so that another attempt waits for it and sends nothing again. */
export type Begun = Map<string, number>

type RunTask = (begun: Begun, request: string, submit: () => Promise<HttpResponse>) => Promise<void>

/** Gives a function that submits a task, waits for it, and throws if it did not succeed. */
export function taskRunner(client: HttpClient, settings: Settings, signal: AbortSignal): RunTask {
  return async (begun, request, submit) => {
    const uid = begun.get(request) ?? (await submit()).json<{ taskUid: number }>().taskUid
    begun.set(request, uid)
    const deadline = performance.now() + settings.task_timeout
    for (;;) {
      const response = await client.send({ method: 'GET', path: `/tasks/${uid}` })
      if (response.status !== 200 && response.status !== 404) throw httpFailure(response)
      const task = response.status === 200 ? response.json<Task>() : undefined
      const error = task?.error
      if (task?.status === 'succeeded' || error?.code === 'index_already_exists') return
      const message = `Meilisearch: ${error?.message} (${error?.code})`
      if (error && refusingCodes.test(error.code)) throw new RejectedError(message)
      if (!task || error || task.status === 'canceled') {
        begun.delete(request)
        if (!error) throw new TransientError(`Meilisearch task ${uid} was canceled or deleted`)
        throw new (['internal', 'system'].includes(error.type) ? TransientError : FatalError)(
          message,
        )
      }
      if (performance.now() > deadline)
        throw new TransientError(`Meilisearch task ${uid} is still ${task.status}`)
      await pause(settings.task_poll_interval, signal)
    }
  }
}
