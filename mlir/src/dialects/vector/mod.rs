//! The `vector` dialect. Each op is written once, for a thread's vectors and for shared ones.

pub mod access;
pub mod elements;

mod mask;
pub mod memory;
mod part;
mod print;
pub mod rearrange;
pub mod reduce;
pub mod shared;
pub mod syntax;

use super::prelude::*;

const CAST: &str = "$source : type($source) to type(result)";
const MASKED_LOAD: &str =
    "$base [ $indices ] , $mask , $other clauses : type($base) , type($mask) , type($other) into type(result)";
const MASKED_STORE: &str = "$base [ $indices ] , $mask , $value clauses : type($base) , type($mask) , type($value)";

pub static OPS: &[OpDef] = &[
    op("vector.broadcast", "source", CAST, rearrange::broadcast),
    op("vector.splat", "source", "$source : type(result)", rearrange::broadcast),
    op("vector.shape_cast", "source", CAST, rearrange::shape_cast),
    op("vector.transpose", "source", "$source , $permutation : type($source) to type(result)", rearrange::transpose),
    op("vector.flat_transpose", "source", "$source : type($source) -> type(result)", rearrange::flat_transpose),
    custom("vector.extract", "source dynamic*", syntax::extract, rearrange::extract),
    op(
        "vector.insert",
        "value dest dynamic*",
        "$value , $dest mixed($dynamic,static_position) : type($value) into type($dest,result)",
        rearrange::insert,
    ),
    op("vector.extractelement", "source position?", rearrange::EXTRACT_ELEMENT, rearrange::extract_element),
    op("vector.insertelement", "value dest position?", rearrange::INSERT_ELEMENT, rearrange::insert_element),
    op(
        "vector.extract_strided_slice",
        "source",
        "$source { , | clauses }* : type($source) to type(result)",
        rearrange::extract_slice,
    ),
    op(
        "vector.insert_strided_slice",
        "value dest",
        "$value , $dest { , | clauses }* : type($value) into type($dest,result)",
        rearrange::insert_slice,
    ),
    op("vector.deinterleave", "source", "$source : type($source) -> type(result,result)", rearrange::deinterleave),
    op("vector.interleave", "lhs rhs", "$lhs , $rhs : type($lhs,$rhs) -> type(result)", elements::interleave),
    custom("vector.shuffle", "lhs rhs", syntax::shuffle, elements::shuffle),
    op("vector.bitcast", "source", CAST, elements::bitcast),
    op("vector.from_elements", "elements*", "$elements : type(result)", elements::from_elements),
    custom("vector.to_elements", "source", syntax::to_elements, elements::to_elements),
    op("vector.step", "", ": type(result)", elements::step),
    op("vector.fma", "lhs rhs acc", "$lhs , $rhs , $acc : type($lhs,$rhs,$acc,result)", reduce::fma),
    op(
        "vector.reduction",
        "source acc?",
        "$kind , $source { , $acc }? clauses : type($source) into type(result)",
        |cx, op| reduce::reduction(cx, op, None),
    ),
    op(
        "vector.multi_reduction",
        "source acc",
        "$kind , $source , $acc $reduction_dims : type($source) to type($acc,result)",
        |cx, op| reduce::multi_reduction(cx, op, None),
    ),
    custom("vector.contract", "lhs rhs acc", syntax::contract, |cx, op| reduce::contract(cx, op, None)),
    custom("vector.outerproduct", "lhs rhs acc?", syntax::outer_product, |cx, op| reduce::outer_product(cx, op, None)),
    op("vector.matrix_multiply", "lhs rhs", "$lhs , $rhs : functional", reduce::matrix_multiply),
    op(
        "vector.scan",
        "source initial",
        "$kind , $source , $initial { , | clauses }* : type($source,result) , type($initial,result)",
        reduce::scan,
    ),
    op(
        "vector.transfer_read",
        "base indices* padding mask?",
        "$base [ $indices ] , $padding { , $mask }? : type($base) , type(result)",
        |cx, op| memory::transfer_read(cx, op, None),
    ),
    custom("vector.transfer_write", "value base indices* mask?", syntax::transfer_write, |cx, op| {
        memory::transfer_write(cx, op, None)
    }),
    op("vector.load", "base indices*", "$base [ $indices ] clauses : type($base) , type(result)", memory::load),
    op(
        "vector.store",
        "value base indices*",
        "$value , $base [ $indices ] clauses : type($base) , type($value)",
        memory::store,
    ),
    op("vector.maskedload", "base indices* mask other", MASKED_LOAD, memory::masked_load),
    op("vector.maskedstore", "base indices* mask value", MASKED_STORE, memory::masked_store),
    op("vector.expandload", "base indices* mask other", MASKED_LOAD, memory::expand_load),
    op("vector.compressstore", "base indices* mask value", MASKED_STORE, memory::compress_store),
    op(
        "vector.gather",
        "base indices* lookup mask other",
        "$base [ $indices ] [ $lookup ] , $mask , $other clauses \
         : type($base) , type($lookup) , type($mask) , type($other) into type(result)",
        |cx, op| memory::gather(cx, op, None),
    ),
    op(
        "vector.scatter",
        "base indices* lookup mask value",
        "$base [ $indices ] [ $lookup ] , $mask , $value clauses \
         : type($base) , type($lookup) , type($mask) , type($value) { -> type(result) }?",
        memory::scatter,
    ),
    op("vector.type_cast", "source", CAST, memory::type_cast),
    op("vector.create_mask", "sizes*", "$sizes : type(result)", mask::create),
    op("vector.constant_mask", "", "$mask_dim_sizes : type(result)", mask::constant),
    op("vector.mask", "mask other?", "$mask { , $other }? region : type($mask) { -> types(result) }?", mask::masked),
    terminator("vector.yield"),
    op(
        "vector.print",
        "source?",
        "{ $source : type($source) }? { str $stringLiteral | punctuation $punctuation }*",
        print::print,
    ),
];
