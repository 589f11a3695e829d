include "dialect/IR/ArrayOps.td"
include "dialect/IR/LearningOps.td"
include "dialect/IR/HostOps.td"
