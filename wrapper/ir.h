// A lowered function, as it crosses to Rust. `src/ir/function.rs` says what each part means.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  const char* data;
  size_t size;
} hc_text;

// Stands for a register, field or block that there is none of.
static const uint32_t hc_none = UINT32_MAX;

typedef struct {
  uint32_t file;
  uint32_t offset;
} hc_location;

typedef enum { HC_OTHER_TYPE, HC_SIGNED, HC_UNSIGNED, HC_FLOATING, HC_POINTER } hc_type_kind;

typedef struct {
  hc_type_kind kind;
  uint32_t size;
} hc_type;

typedef enum {
  HC_UNKNOWN,
  HC_INTEGER,
  HC_FLOAT,
  HC_REGISTER,
  HC_LOCAL,
  HC_PARAMETER,
  HC_THIS,
  HC_RESULT,
  HC_SYMBOL,
} hc_base;

typedef struct {
  hc_base base;
  uint32_t index;
  int64_t offset;
  uint32_t field;
} hc_operand;

typedef struct {
  const hc_operand* data;
  size_t size;
} hc_operands;

typedef enum { HC_PLAIN, HC_VIRTUAL, HC_LAUNCH, HC_DESTROY_TEMPORARY, HC_DESTROY_TEMPORARY_IF_MADE } hc_call_kind;

typedef struct {
  hc_call_kind kind;
  hc_operand callee;
  hc_operand object;
  hc_operands arguments;
  // Of a launch: the grid, the block, the bytes of shared memory and the stream.
  hc_operands configuration;
  hc_operand result_address;
  int64_t result_size;
  uint32_t handler;
} hc_call;

// Each with the members of an instruction that it uses.
typedef enum {
  HC_LOAD,       // address, type, closure, capture
  HC_STORE,      // address, value, type, closure, capture
  HC_UPDATE,     // the same, for `+=` or `++`
  HC_ATOMIC,     // address, type
  HC_ZERO,       // address, size
  HC_COPY,       // address, value as the source, size
  HC_TABLE,      // address, type, size, elements
  HC_OFFSET,     // address, value as the index, size as the stride
  HC_SUBSCRIPT,  // the same
  HC_DISTANCE,   // value, right, size as the stride
  HC_BINARY,     // text as the operator, value, right, type
  HC_CONVERT,    // value, from, type
  HC_STRING,     // text
  HC_ENUMERATOR, // text, value
  HC_CALL,       // call
  HC_SET_RESULT, // value
} hc_opcode;

typedef struct {
  hc_opcode opcode;
  hc_location location;
  uint32_t result;
  hc_type type;
  hc_type from;
  hc_operand address;
  hc_operand value;
  hc_operand right;
  int64_t size;
  uint64_t closure;
  uint32_t capture;
  hc_text text;
  hc_operands elements;
  const hc_call* call;
} hc_instruction;

typedef struct {
  uint32_t block;
  bool has_range;
  int64_t low;
  int64_t high;
} hc_edge;

typedef enum { HC_BRANCH, HC_LOOP_TEST, HC_RETURN, HC_THROW, HC_UNREACHABLE } hc_terminator;

typedef struct {
  // Blocks take the function's instructions and edges in turn.
  size_t instruction_count;
  size_t edge_count;
  hc_terminator terminator;
  hc_operand condition;
  uint32_t handler;
} hc_block;

typedef struct {
  hc_text name;
  hc_location location;
  hc_type element;
  int64_t size;
  bool is_closure;
  uint64_t closure;
} hc_local;

typedef struct {
  const hc_block* blocks;
  size_t block_count;
  const hc_instruction* instructions;
  size_t instruction_count;
  const hc_edge* edges;
  size_t edge_count;
  const hc_local* locals;
  size_t local_count;
  uint32_t register_count;
} hc_function;
