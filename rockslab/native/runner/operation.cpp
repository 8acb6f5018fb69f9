#include "operation.h"

#include "command.h"
#include "guarantees.h"
#include "key_operation.h"
#include "serial_put.h"

namespace rockslab {

std::unique_ptr<Operation> make_operation(const Json& spec, const Subject& subject,
                                          const Seat& seat) {
  const std::string kind = spec.at("kind");
  if (kind == "command") return std::make_unique<Command>(spec, subject);
  if (kind == "serial_put") return std::make_unique<SerialPut>(spec, subject, seat);
  if (kind == "versioned_batch") return std::make_unique<VersionedBatch>(spec, subject, seat);
  if (kind == "snapshot_check") return std::make_unique<SnapshotCheck>(spec, subject);
  return std::make_unique<KeyOperation>(spec, subject, seat);
}

}  // namespace rockslab
