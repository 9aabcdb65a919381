//! One instruction, with the values of its sources.

use crate::dialects::hardware::packed;
use crate::dialects::hardware::ptx_type::PtxType;
use crate::dialects::prelude::*;

#[derive(Clone)]
pub enum Source {
    /// A register or an immediate, or a vector of those.
    Values(Vec<Value>),
    /// `[address]`, which is an integer, with the coordinates that may follow it.
    Address(Value, Vec<Value>),
    /// The same, for an intrinsic.
    Pointer(Pointer, Vec<Value>),
}

pub struct Instruction<'a> {
    /// The call or the assembly that holds it.
    pub op: &'a Operation,
    pub opcode: &'a str,
    /// The opcode, split at its dots.
    pub parts: Vec<&'a str>,
    pub sources: Vec<Source>,
    /// How many registers it is asked to write.
    pub result_count: usize,
    /// What those held before, in assembly.
    pub destinations: Vec<Value>,
    /// Whether a branch repeats it until its result is true.
    pub is_retried: bool,
    /// The predicate of a load or a store.
    pub guard: Option<Value>,
    /// The carry flag, if an earlier instruction has set it.
    pub carry: Option<Value>,
}

impl<'a> Instruction<'a> {
    pub fn new(op: &'a Operation, opcode: &'a str, sources: Vec<Source>, result_count: usize) -> Instruction<'a> {
        Instruction {
            op,
            opcode,
            parts: opcode.split('.').collect(),
            sources,
            result_count,
            destinations: Vec::new(),
            is_retried: false,
            guard: None,
            carry: None,
        }
    }

    pub fn name(&self) -> &'a str {
        self.parts[0]
    }

    pub fn has(&self, modifier: &str) -> bool {
        self.parts[1..].iter().any(|part| part.eq_ignore_ascii_case(modifier))
    }

    /// The first of these modifiers that it has.
    pub fn which(&self, modifiers: &[&'static str]) -> Option<&'static str> {
        modifiers.iter().copied().find(|modifier| self.has(modifier))
    }

    pub fn unsupported(&self) -> Error {
        Error::unsupported(format!("warpcheck cannot run the PTX instruction `{}`", self.opcode)).at(self.op.span)
    }

    pub fn malformed(&self) -> Error {
        Error::invalid(format!("the PTX instruction `{}` has operands that do not fit it", self.opcode))
            .at(self.op.span)
    }

    /// The types in its opcode, which must be `N`.
    pub fn types<const N: usize>(&self) -> Result<[PtxType; N]> {
        let types: Vec<PtxType> = self.parts[1..].iter().filter_map(|part| PtxType::named(part)).collect();
        types.try_into().map_err(|_| self.unsupported())
    }

    pub fn ty(&self) -> Result<PtxType> {
        self.types().map(|[ty]| ty)
    }

    pub fn values(&self, position: usize) -> Result<&[Value]> {
        match self.sources.get(position) {
            Some(Source::Values(values)) if !values.is_empty() => Ok(values),
            _ => Err(self.malformed()),
        }
    }

    /// The source at `position` as a `ty`. A register may be wider than that, and a float literal of another format.
    pub fn read(&self, b: &mut Builder, position: usize, ty: ir::Type) -> Result<Value> {
        match *self.values(position)? {
            [value] => Ok(as_type(b, value, ty)),
            ref values if (ty.bits() as usize).is_multiple_of(values.len()) => {
                let part = ir::Type::Int((ty.bits() as usize / values.len()) as u8);
                let parts: Vec<Value> = values.iter().map(|&value| b.bits(value, 0, part)).collect();
                Ok(b.concat(&parts, ty))
            }
            _ => Err(self.malformed()),
        }
    }

    /// The first `N` sources.
    pub fn read_all<const N: usize>(&self, b: &mut Builder, ty: ir::Type) -> Result<[Value; N]> {
        let mut values = [Value::default(); N];
        for (position, value) in values.iter_mut().enumerate() {
            *value = self.read(b, position, ty)?;
        }
        Ok(values)
    }

    /// The scalars of a source whose type may be packed.
    pub fn read_lanes(&self, b: &mut Builder, position: usize, ty: PtxType) -> Result<Vec<Value>> {
        let whole = self.read(b, position, ty.value_type())?;
        Ok(packed::reinterpret_bits(b, &[whole], ty.scalar))
    }

    /// Applies `f` to each lane of the first `N` sources, and packs its results.
    pub fn map_lanes<const N: usize>(
        &self,
        b: &mut Builder,
        ty: PtxType,
        mut f: impl FnMut(&mut Builder, [Value; N]) -> Value,
    ) -> Result<Vec<Value>> {
        let sources = (0..N).map(|position| self.read_lanes(b, position, ty)).collect::<Result<Vec<_>>>()?;
        let lanes: Vec<Value> = (0..ty.lanes).map(|lane| f(b, std::array::from_fn(|i| sources[i][lane]))).collect();
        Ok(vec![ty.pack(b, &lanes)])
    }

    /// The source at `position`, which must be a constant.
    pub fn constant(&self, b: &Builder, position: usize) -> Result<i64> {
        b.as_int(self.values(position)?[0]).ok_or_else(|| self.malformed())
    }

    /// The address at `position`, which is in workgroup memory if `is_shared`.
    pub fn pointer(&self, cx: &mut Lowering, position: usize, is_shared: bool) -> Result<Pointer> {
        match self.sources.get(position) {
            Some(&Source::Pointer(pointer, _)) => Ok(pointer),
            Some(&Source::Address(address, _)) if is_shared => shared_window::pointer_at(cx, address),
            Some(&Source::Address(address, _)) => Pointer::from_integer(&mut cx.b, address, MemorySpace::Global),
            _ => Err(self.malformed()),
        }
    }

    /// Whether the opcode names workgroup memory, which PTX calls `shared`.
    pub fn names_shared(&self) -> bool {
        self.parts.iter().any(|part| part.starts_with("shared"))
    }
}

/// Converts between floats, and otherwise reinterprets the low bits.
pub fn as_type(b: &mut Builder, value: Value, ty: ir::Type) -> Value {
    if b.type_of(value).is_float() && ty.is_float() { b.resize(value, ty, true) } else { b.bits(value, 0, ty) }
}
