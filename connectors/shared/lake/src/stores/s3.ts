import { GetObjectCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3'
import {
  FatalError,
  type S3Settings,
  s3Body,
  s3ClientOptions,
  s3Failure,
} from '@picomq/connector-sdk'
import type { Store } from './store.js'

function objectAt(uri: string): { Bucket: string; Key: string } {
  const [, Bucket, Key] = /^s3[an]?:\/\/([^/]+)\/(.+)$/i.exec(uri) ?? []
  if (!Bucket || !Key) throw new FatalError(`the table's file ${uri} is not on S3`)
  return { Bucket, Key }
}

export function openStore(settings: S3Settings, abortSignal: AbortSignal): Store {
  const client = new S3Client(s3ClientOptions(settings))
  return {
    get: (uri) =>
      client.send(new GetObjectCommand(objectAt(uri)), { abortSignal }).then(
        async ({ Body }) => Buffer.from((await Body?.transformToByteArray()) ?? []),
        (error) =>
          error.name === 'NoSuchKey' ? undefined : Promise.reject(s3Failure(error, `read ${uri}`)),
      ),
    put(uri, body, options) {
      const IfNoneMatch = options?.ifAbsent ? '*' : undefined
      const command = new PutObjectCommand({ ...objectAt(uri), ...s3Body(body), IfNoneMatch })
      return client.send(command, { abortSignal }).then(
        () => true,
        (error) =>
          error.$metadata?.httpStatusCode !== 412 &&
          Promise.reject(s3Failure(error, `upload ${uri}`)),
      )
    },
    close: () => client.destroy(),
  }
}
