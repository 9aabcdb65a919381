//! Globals. One that is ever stored to lives in a slot of host memory, with a word for each IR value in it.

use crate::dialects::iree_host::timeline::{self, Fence};
use crate::dialects::iree_host::{Resource, constants, type_name};
use crate::dialects::prelude::*;
use crate::lower::global_buffer;
use crate::syntax::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::{Access, Op, Span};

const WORD_BYTES: usize = 8;

/// The values of the immutable globals that have been loaded, by where each is declared.
#[derive(Default)]
struct InitialValues(FxHashMap<Span, Val>);

/// The names of the globals that some op stores to. An initializer may do that to an immutable one.
#[derive(Default)]
struct Stored(Option<FxHashSet<String>>);

/// `private mutable @name : type`, `@name = value : type` or `@name : type = value`.
pub fn parse(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(
        state,
        "{ private | public | nested }? ?mutable:is_mutable symbol { : $type }? { = typed($initial_value) }?",
    )
}

struct Global<'m> {
    name: &'m str,
    op: &'m Operation,
    is_mutable: bool,
}

impl<'m> Global<'m> {
    fn of(symbol: &Symbol<'m>) -> Global<'m> {
        Global { name: symbol.name, op: symbol.op, is_mutable: symbol.op.flag("is_mutable") }
    }

    fn used_by(cx: &Lowering<'m>, op: &Operation) -> Result<Global<'m>> {
        if cx.execution.level != Level::Host {
            return Err(op.unsupported("in a kernel"));
        }
        let symbol = call::resolve(cx, op, "global")?;
        op.require(&*symbol.op.name == "util.global", "needs a `util.global`")?;
        Ok(Global::of(&symbol))
    }

    fn ty(&self) -> Result<&'m Type> {
        let stated = self.op.attr("type").or(self.op.attr("initial_value"));
        stated.and_then(Attr::ty).ok_or_else(|| self.op.invalid("needs a type"))
    }

    /// Whether it keeps its initial value, and so needs no slot.
    fn is_constant(&self, cx: &mut Lowering) -> bool {
        if self.is_mutable || self.op.attr("initial_value").is_none() {
            return false;
        }
        let Stored(stored) = cx.dialect_state.get_or_default();
        let stored = stored.get_or_insert_with(|| {
            let mut names = FxHashSet::default();
            cx.tree.walk(&mut |op| {
                if &*op.name == "util.global.store" {
                    names.extend(op.symbol_references().map(str::to_owned));
                }
            });
            names
        });
        !stored.contains(self.name)
    }

    fn initial_value(&self, cx: &mut Lowering) -> Result<Option<Val>> {
        let Some(attr) = self.op.attr("initial_value") else { return Ok(None) };
        let ty = self.ty()?;
        let value = match type_name(ty) {
            "" => constants::value(cx, attr, attr.ty().unwrap_or(ty)),
            "stream.timepoint" => null(cx, ty),
            "stream.resource" | "util.buffer" => constants::resource(cx, self.name, attr).map(Val::from),
            _ => Err(self.op.unsupported(format!("with an initial value of type `{ty}`"))),
        };
        value.map(Some).map_err(|error| error.at(self.op.span))
    }

    /// A value with the structure of what the slot holds. A tensor is held as its buffer and its sizes.
    fn template(&self, cx: &mut Lowering) -> Result<Val> {
        let ty = self.ty()?;
        if !ty.is_tensor() {
            return null(cx, ty);
        }
        let mut words = vec![cx.b.constant(ir::Type::Buffer, 0)];
        words.resize(1 + ty.shape().len(), cx.b.index(0));
        Ok(words.into())
    }

    /// The place of each word of the slot, which starts as zeros.
    fn slot(&self, cx: &mut Lowering, words: usize) -> Result<Vec<Access>> {
        let name = format!("@{}", self.name);
        let buffer =
            global_buffer(cx, self.op.span, |cx| Ok(cx.prologue.data(&mut cx.b, &name, vec![0; words * WORD_BYTES])))?;
        Ok((0..words).map(|word| Access::new(buffer, cx.b.index((word * WORD_BYTES) as i64))).collect())
    }

    fn read_slot(&self, cx: &mut Lowering) -> Result<Val> {
        let template = self.template(cx)?;
        let mut words = Vec::new();
        let like = template.ir_values();
        for (access, &like) in self.slot(cx, like.len())?.into_iter().zip(&like) {
            let word = cx.b.load(access, ir::Type::I64, 1)[0];
            words.push(cx.b.bits(word, 0, cx.b.type_of(like)));
        }
        Ok(Val::rebuild(&[template], &words).remove(0))
    }

    fn write_slot(&self, cx: &mut Lowering, val: Val) -> Result<()> {
        let template = self.template(cx)?;
        if control::check_joinable(&cx.b, &[template], std::slice::from_ref(&val)).is_err() {
            return Err(self.op.unsupported(format!("to hold this value of type `{}`", self.ty()?)));
        }
        let words = val.ir_values();
        for (access, word) in self.slot(cx, words.len())?.into_iter().zip(words) {
            let word = cx.b.bits(word, 0, ir::Type::I64);
            cx.b.store(access, &[word]);
        }
        Ok(())
    }

    fn load(&self, cx: &mut Lowering) -> Result<Val> {
        if self.is_constant(cx) {
            return self.load_constant(cx);
        }
        let val = self.read_slot(cx)?;
        let ty = self.ty()?;
        if !ty.is_tensor() {
            return Ok(val);
        }
        let words = val.ir_values();
        let dims = indexing::dynamic_entries(ty.shape(), &words[1..]);
        let sizes = indexing::mixed_list(&mut cx.b, ty.shape(), &dims)?;
        let memref = MemRef::contiguous(&mut cx.b, words[0], MemorySpace::Global, ty.element(), &sizes);
        let tensor = cx.buffers.read_only(memref);
        // The next store frees that buffer.
        Ok(if self.is_mutable { tensor.copy(cx)? } else { tensor }.into())
    }

    fn load_constant(&self, cx: &mut Lowering) -> Result<Val> {
        if let Some(known) = cx.dialect_state.get_or_default::<InitialValues>().0.get(&self.op.span) {
            return Ok(known.clone());
        }
        // The value must dominate every later load, wherever this one is.
        cx.b.begin_block();
        let val = self.initial_value(cx)?.expect("the caller has seen it");
        cx.prologue.insts.extend(cx.b.end_block(&[]).insts);
        cx.dialect_state.get_or_default::<InitialValues>().0.insert(self.op.span, val.clone());
        Ok(val)
    }

    fn store(&self, cx: &mut Lowering, val: Val) -> Result<()> {
        let Val::Tensor(tensor) = val else { return self.write_slot(cx, val) };
        let copy = tensor.copy_to_memref(cx)?;
        if self.is_mutable {
            let old = self.read_slot(cx)?.ir_values();
            cx.b.effect(Op::Free { buffer: old[0] });
        }
        self.write_slot(cx, [&[copy.base.buffer], &copy.sizes[..]].concat().into())
    }
}

/// The value of a global of type `ty` that nothing has set.
pub fn null(cx: &mut Lowering, ty: &Type) -> Result<Val> {
    Ok(match type_name(ty) {
        "stream.resource" | "stream.file" | "util.buffer" => Resource::null(cx).into(),
        "stream.timepoint" => timeline::immediate(&mut cx.b).into(),
        "hal.fence" => Fence::reached(&mut cx.b).into(),
        _ => constant::zero(cx, ty)?,
    })
}

pub fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let global = Global::used_by(cx, op)?;
    // A device's initial value describes it, and has no type.
    let val = if type_name(op.result_type()?) == "hal.device" { Val::Token } else { global.load(cx)? };
    cx.set_result(op, val)
}

pub fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let global = Global::used_by(cx, op)?;
    let val = cx.operands(op).get("value")?;
    op.require(val.has_type(&cx.b, global.ty()?), "needs a value of its global's type")?;
    global.store(cx, val)
}

/// Forbids writes to what the global `symbol` holds, if it is a constant resource. Call it after the initializers.
pub fn protect(cx: &mut Lowering, symbol: &Symbol) -> Result<()> {
    let global = Global::of(symbol);
    if global.ty().is_ok_and(Resource::is_constant) && !global.is_constant(cx) {
        let val = global.read_slot(cx)?;
        let resource = Resource::from_val(&cx.b, &val).expect("a slot has the structure of its type");
        cx.b.effect(Op::Protect { buffer: resource.start.buffer });
    }
    Ok(())
}

/// Gives the global `symbol` its initial value, if it has one that may be replaced.
pub fn initialize(cx: &mut Lowering, symbol: &Symbol) -> Result<()> {
    let global = Global::of(symbol);
    if !global.is_constant(cx)
        && let Some(val) = global.initial_value(cx)?
    {
        global.store(cx, val)?;
    }
    Ok(())
}
