//! Lets a selection or a loop return from its function.
//!
//! Lowering leaves a region only through the op that owns it. So the blocks of a construct that returns are moved into
//! the region around it, and its entry and its merge become branches, as they are in a SPIR-V binary.

use crate::dialects::prelude::*;
use crate::syntax::{Block, Region, Tree};

pub fn inline_returning_constructs(tree: &mut Tree) {
    for op in &mut tree.ops {
        visit(op);
    }
}

/// Works from the inside out, so that a nested return has reached the construct's own region when that is looked at.
fn visit(op: &mut Operation) {
    for region in &mut op.regions {
        let mut has_returning_construct = false;
        for child in region.blocks.iter_mut().flat_map(|block| &mut block.ops) {
            visit(child);
            has_returning_construct |= is_returning_construct(child);
        }
        if has_returning_construct {
            inline_into(region);
        }
    }
}

fn is_returning_construct(op: &Operation) -> bool {
    let leaves_function =
        |op: &Operation| matches!(&*op.name, "spirv.Return" | "spirv.ReturnValue" | "spirv.Unreachable");
    matches!(&*op.name, "spirv.mlir.selection" | "spirv.mlir.loop")
        && op.regions.len() == 1
        && op.children().any(leaves_function)
}

/// New blocks go at the end, so that the branches between the old ones stay right.
fn inline_into(region: &mut Region) {
    for original in 0..region.blocks.len() {
        let mut current = original;
        for mut op in std::mem::take(&mut region.blocks[original].ops) {
            if !is_returning_construct(&op) {
                region.blocks[current].ops.push(op);
                continue;
            }
            let mut blocks = op.regions.remove(0).blocks;
            let entry = region.blocks.len();
            let continuation = entry + blocks.len();
            for inner in blocks.iter_mut().flat_map(|block| &mut block.ops) {
                for successor in &mut inner.successors {
                    *successor += entry as u32;
                }
                if &*inner.name == "spirv.mlir.merge" {
                    make_branch(inner, continuation);
                }
            }
            region.blocks.extend(blocks);
            region.blocks.push(Block { args: std::mem::take(&mut op.results).into_vec(), ops: Vec::new() });
            make_branch(&mut op, entry);
            region.blocks[current].ops.push(op);
            current = continuation;
        }
    }
}

/// Turns `op` into a branch that passes its operands to the block `target`.
fn make_branch(op: &mut Operation, target: usize) {
    op.name = "spirv.Branch".into();
    op.syntax = registry().syntax.find(&op.name);
    op.successors = [target as u32].into_iter().collect();
}
