import { format } from '../../../packages/schema/dist/protobuf/index.js'
import { checkOrRefuse } from '../refusals.js'

const text = `syntax = "proto2";
message Node {
  enum Kind { A = 0; B = 1; }
  message Inner { required sint64 id = 1; }
  optional string text = 1;
  optional bytes raw = 2;
  repeated int32 counts = 3;
  repeated fixed64 wide = 4;
  repeated Kind kinds = 5;
  map<string, Node> children = 6;
  optional Node next = 7;
  optional group Part = 8 { optional Node node = 1; }
  oneof choice { float ratio = 9; Inner inner = 10; }
}`
const checks = ['named', 'registry'].map(
  (layout) => format.checks({ type: 'PROTOBUF', text, imports: [] }, layout).value,
)

export const seeds = () =>
  ['0a0161', '001a020102', '32050a01611200', '3a024344', '52020801', '0400000801'].map((hex) =>
    Buffer.from(hex, 'hex'),
  )

export function fuzz(data) {
  for (const check of checks) checkOrRefuse(check, data)
}
