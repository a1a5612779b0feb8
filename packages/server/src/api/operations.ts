export type {
  Audience,
  Grant,
  GroupOperation,
  Namespace,
  Operation,
  TopicOperation,
} from '@picomq/auth'
export { fullGrant } from '@picomq/auth'
