//! The `llvm` dialect. Its branches are in the `cf` table, and its arithmetic shares the lowering of `arith`.

pub mod allocate;
pub mod arguments;
pub mod atomic;
pub mod attributes;
pub mod bytes;
mod call;
mod call_graph;
mod constant;
mod entry;
mod global;
pub mod intrinsics;
pub mod layout;
pub mod memory_order;

pub mod memory;
pub mod pointer;
mod recursion;
mod syntax;
mod values;
pub mod wide;

pub use entry::LlvmConvention;

use super::arith::{self, float};
use super::prelude::*;
use super::vector::rearrange::{EXTRACT_ELEMENT, INSERT_ELEMENT};

const BINARY: &str = "clauses $lhs , $rhs clauses : type($lhs,$rhs,result)";
const COMPARE: &str = "$predicate $lhs , $rhs clauses : type($lhs,$rhs) result:mask($lhs)";
const ASSEMBLY: &str = "?has_side_effects ?is_align_stack { tail_call_kind = $tail | asm_dialect = $dialect }*
    { operand_attrs = $operand_attrs }? $asm_string , $constraints $arguments : functional";
const UNARY: &str = "$source clauses : type($source,result)";

const fn binary(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "lhs rhs", BINARY, lower)
}

const fn cast(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "source", "clauses $source clauses : type($source) to type(result)", lower)
}

pub static OPS: &[OpDef] = &[
    declaration("llvm.func", "", "").parsed_by(syntax::function),
    declaration("llvm.mlir.global", "", "").parsed_by(syntax::global),
    declaration("llvm.comdat", "", "symbol region"),
    declaration("llvm.comdat_selector", "", "symbol clauses"),
    declaration("llvm.module_flags", "", "$flags"),
    custom("llvm.call", "arguments*", syntax::call, call::call),
    custom("llvm.call_intrinsic", "arguments*", syntax::call_intrinsic, call::call_intrinsic),
    op("llvm.inline_asm", "arguments*", ASSEMBLY, |cx, op| {
        refusal::deferred(cx, op, |cx| super::assembly::lower(cx, op))
    }),
    op("llvm.mlir.constant", "", "( typed($value) ) : type(result)", constant::constant),
    op("llvm.mlir.undef", "", ": type(result)", constant::poison),
    op("llvm.mlir.poison", "", ": type(result)", constant::poison),
    op("llvm.mlir.zero", "", ": type(result)", constant::zero),
    op("llvm.mlir.null", "", ": type(result)", constant::zero),
    op("llvm.mlir.addressof", "", "$global_name : type(result)", global::address_of),
    binary("llvm.add", |cx, op| integer(cx, op, Binary::Add)),
    binary("llvm.sub", |cx, op| integer(cx, op, Binary::Sub)),
    binary("llvm.mul", |cx, op| integer(cx, op, Binary::Mul)),
    binary("llvm.sdiv", |cx, op| integer(cx, op, Binary::DivS)),
    binary("llvm.udiv", |cx, op| integer(cx, op, Binary::DivU)),
    binary("llvm.srem", |cx, op| integer(cx, op, Binary::RemS)),
    binary("llvm.urem", |cx, op| integer(cx, op, Binary::RemU)),
    binary("llvm.and", |cx, op| integer(cx, op, Binary::And)),
    binary("llvm.or", |cx, op| integer(cx, op, Binary::Or)),
    binary("llvm.xor", |cx, op| integer(cx, op, Binary::Xor)),
    binary("llvm.shl", |cx, op| integer(cx, op, Binary::Shl)),
    binary("llvm.lshr", |cx, op| integer(cx, op, Binary::ShrU)),
    binary("llvm.ashr", |cx, op| integer(cx, op, Binary::ShrS)),
    binary("llvm.fadd", |cx, op| float(cx, op, Binary::FAdd)),
    binary("llvm.fsub", |cx, op| float(cx, op, Binary::FSub)),
    binary("llvm.fmul", |cx, op| float(cx, op, Binary::FMul)),
    binary("llvm.fdiv", |cx, op| float(cx, op, Binary::FDiv)),
    binary("llvm.frem", |cx, op| float(cx, op, Binary::FRem)),
    op("llvm.fneg", "source", UNARY, |cx, op| lower_as(cx, op, "arith.negf")),
    op("llvm.icmp", "lhs rhs", COMPARE, values::compare_integers),
    op("llvm.fcmp", "lhs rhs", COMPARE, |cx, op| lower_as(cx, op, "arith.cmpf")),
    op(
        "llvm.select",
        "condition then otherwise",
        "$condition , $then , $otherwise clauses : type($condition) , type($then,$otherwise,result)",
        values::select,
    ),
    op("llvm.freeze", "source", UNARY, values::freeze),
    cast("llvm.sext", |cx, op| resize(cx, op, "arith.extsi")),
    cast("llvm.zext", |cx, op| resize(cx, op, "arith.extui")),
    cast("llvm.trunc", |cx, op| resize(cx, op, "arith.trunci")),
    cast("llvm.fpext", |cx, op| lower_as(cx, op, "arith.extf")),
    cast("llvm.fptrunc", |cx, op| lower_as(cx, op, "arith.truncf")),
    cast("llvm.sitofp", |cx, op| lower_as(cx, op, "arith.sitofp")),
    cast("llvm.uitofp", |cx, op| lower_as(cx, op, "arith.uitofp")),
    cast("llvm.fptosi", |cx, op| lower_as(cx, op, "arith.fptosi")),
    cast("llvm.fptoui", |cx, op| lower_as(cx, op, "arith.fptoui")),
    cast("llvm.bitcast", pointer::bitcast),
    cast("llvm.addrspacecast", pointer::space_cast),
    cast("llvm.inttoptr", pointer::from_integer),
    cast("llvm.ptrtoint", pointer::to_integer),
    cast("llvm.ptrtoaddr", pointer::to_integer),
    custom("llvm.getelementptr", "base indices*", syntax::element_pointer, pointer::element_pointer),
    custom("llvm.extractvalue", "container", syntax::extract_value, values::extract_value),
    op(
        "llvm.insertvalue",
        "container value",
        "$value , $container $position : type($container,result)",
        values::insert_value,
    ),
    op("llvm.extractelement", "source position", EXTRACT_ELEMENT, values::extract_element),
    op("llvm.insertelement", "dest value position", INSERT_ELEMENT, values::insert_element),
    custom("llvm.shufflevector", "lhs rhs", super::vector::syntax::shuffle, values::shuffle),
    op("llvm.alloca", "count", "?inalloca $count x $elem_type : functional", allocate::alloca),
    custom("llvm.load", "pointer", syntax::load, memory::load),
    op(
        "llvm.store",
        "value pointer",
        "?volatile $value , $pointer clauses : type { , type($pointer) }?",
        memory::store,
    ),
    op(
        "llvm.atomicrmw",
        "pointer value",
        "?volatile $bin_op $pointer , $value clauses : type { , type($value) }? result:$value",
        atomic::read_modify_write,
    ),
    custom("llvm.cmpxchg", "pointer expected value", syntax::compare_exchange, atomic::compare_exchange),
    op("llvm.fence", "", "clauses", atomic::fence),
];

fn integer(cx: &mut Lowering, op: &Operation, binary: Binary) -> Result<()> {
    if wide::is_involved(cx, op) { wide::binary(cx, op, binary) } else { arith::integer(cx, op, binary) }
}

/// Lowers an extension or a truncation, which is `name` in `arith`.
fn resize(cx: &mut Lowering, op: &Operation, name: &str) -> Result<()> {
    if wide::is_involved(cx, op) { wide::resize(cx, op, name == "arith.extsi") } else { lower_as(cx, op, name) }
}

/// Lowers `op` as the op `name`, which takes the same operands.
pub fn lower_as(cx: &mut Lowering, op: &Operation, name: &str) -> Result<()> {
    registry().lowering_of(name).ok_or_else(|| unknown_op(&op.name))?(cx, op)
}
