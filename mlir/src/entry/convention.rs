//! How a dialect declares its entry functions and their launches.

use super::parameter::HostParameter;
use crate::lower::{Level, Lowering, Val};
use crate::options::Options;
use crate::syntax::{Attr, Operation, Symbol, SymbolTable, Type};
use warpcheck_ir::{Error, Id, Result, Span, Target, Value};

/// What one dialect knows about running a function as a program. Each method defaults to knowing nothing.
///
/// Every convention is asked about every entry function, since dialects mix. Where one answer is needed, the user's
/// options come first, and then the first convention that has one.
#[allow(unused_variables)]
pub trait Convention: Sync {
    /// What kind of container of kernels `op` is, if it is one.
    fn container(&self, op: &Operation) -> Option<Container> {
        None
    }

    /// The chip that the attributes of `op` name. It is the entry function or a container.
    fn target(&self, op: &Operation) -> Option<&'static Target> {
        None
    }

    /// Whether `function` is host code that dispatches the kernels of executables, and so runs in preference to them.
    fn is_program(&self, cx: &Lowering, function: &Symbol) -> bool {
        false
    }

    /// Whether `function` is marked as a kernel in a module that holds no host code, and so runs in preference to others.
    fn is_marked_kernel(&self, function: &Symbol) -> bool {
        false
    }

    /// Called before the entry function is lowered, to set up the dialect's state or to refuse the program.
    fn prepare<'m>(&self, cx: &mut Lowering<'m>, entry: &Symbol<'m>) -> Result<()> {
        Ok(())
    }

    /// The function that a conversion has made of `function` and left beside it, and that runs in its place.
    fn replacement<'m>(&self, symbols: &SymbolTable<'m>, function: &Symbol) -> Option<Symbol<'m>> {
        None
    }

    /// The level at which the function's body runs. At any but [`Level::Host`], the function is launched as a kernel.
    fn level(&self, cx: &Lowering, entry: &Symbol) -> Option<Level> {
        None
    }

    fn subgroup_size(&self, cx: &Lowering, entry: &Symbol) -> Option<i64> {
        None
    }

    /// The workgroup size that the IR states.
    fn block(&self, cx: &Lowering, entry: &Symbol) -> Result<Option<[u32; 3]>> {
        Ok(None)
    }

    /// A workgroup size that follows from the code. It counts if no convention has a [`Convention::block`].
    fn inferred_block(&self, cx: &Lowering, entry: &Symbol) -> Option<[u32; 3]> {
        None
    }

    /// The bytes of dynamic workgroup memory that the IR states.
    fn shared_bytes(&self, entry: &Symbol) -> Option<u64> {
        None
    }

    /// The grid that the IR states.
    fn grid(&self, entry: &Symbol) -> Result<Option<[u32; 3]>> {
        Ok(None)
    }

    /// A grid for a kernel that states none and asks for none. The kernel has been lowered, and uses the ids `ids_read`.
    /// Code that this builds runs on the host, before the launch.
    fn inferred_grid(&self, cx: &mut Lowering, entry: &Symbol, ids_read: &[Id]) -> Result<Option<[Value; 3]>> {
        Ok(None)
    }

    /// Builds the host's checks that the launch has the sizes that the kernel states.
    fn check_launch(&self, cx: &mut Lowering, entry: &Symbol, grid: [Value; 3], block: [Value; 3]) -> Result<()> {
        Ok(())
    }

    /// The builtin type that stands for one of the dialect's own in the function's signature.
    fn builtin_type(&self, ty: &Type) -> Option<Type> {
        None
    }

    /// The builtin type of an argument whose own type does not tell it, but whose uses do.
    fn argument_type(&self, cx: &Lowering, entry: &Symbol, position: usize) -> Option<Type> {
        None
    }

    /// The value of an argument that is no parameter by itself. See [`Convention::implicit_parameters`].
    fn argument(&self, cx: &mut Lowering, position: usize, ty: &Type, span: Span) -> Option<Val> {
        None
    }

    /// Called once every argument has a value. It may replace those that the host derives from what the user gives.
    fn adapt_arguments(&self, cx: &mut Lowering, entry: &Symbol, arguments: &mut [Val]) -> Result<()> {
        Ok(())
    }

    /// Whether the function promises not to write through its argument at `position`.
    fn is_read_only(&self, entry: &Symbol, position: usize) -> bool {
        false
    }

    /// Changes the `arguments` that the host was given into those that the kernel takes. This is built in the kernel.
    fn receive_arguments<'m>(&self, cx: &mut Lowering<'m>, entry: &Symbol<'m>, arguments: &mut [Val]) -> Result<()> {
        Ok(())
    }

    /// Arguments of the kernel's entry block that come after those of its signature. They are built in the kernel.
    fn extra_kernel_arguments(&self, cx: &mut Lowering, entry: &Symbol) -> Result<Vec<Val>> {
        Ok(Vec::new())
    }

    /// Called after the entry function is lowered. It may replace `results` by values of builtin types.
    fn finish(&self, cx: &mut Lowering, entry: &Symbol, results: &mut [Val]) -> Result<()> {
        Ok(())
    }

    /// Parameters of the program that the dialect's ops asked for while they were lowered.
    fn implicit_parameters(&self, cx: &Lowering) -> Vec<HostParameter> {
        Vec::new()
    }

    /// Writes what the dialect chose into `options`, so that lowering with those makes the same program again.
    fn record_choices(&self, cx: &Lowering, entry: &Symbol, options: &mut Options) {}
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Container {
    /// Host code in the same file launches its kernels. Its target is the whole program's.
    DeviceModule,
    /// Its kernels are run by themselves, unless the host code around it [is a program](Convention::is_program).
    Executable,
}

/// The conventions of all dialects, in order of precedence.
#[derive(Clone, Copy)]
pub struct Conventions(pub &'static [&'static dyn Convention]);

impl Conventions {
    pub(super) fn first<T>(self, ask: impl FnMut(&dyn Convention) -> Option<T>) -> Option<T> {
        self.0.iter().copied().find_map(ask)
    }

    pub(super) fn try_first<T>(self, mut ask: impl FnMut(&dyn Convention) -> Result<Option<T>>) -> Result<Option<T>> {
        self.first(|convention| ask(convention).transpose()).transpose()
    }

    pub(super) fn container(self, op: &Operation) -> Option<Container> {
        self.first(|convention| convention.container(op))
    }
}

/// Reads an attribute that lists up to three sizes of a launch. Those left out are 1.
pub fn launch_sizes(attr: Option<&Attr>) -> Result<Option<[u32; 3]>> {
    let listed = attr.and_then(Attr::ints).unwrap_or_default();
    if listed.is_empty() {
        return Ok(None);
    }
    let mut sizes = [1; 3];
    for (size, listed) in sizes.iter_mut().zip(listed) {
        *size = u32::try_from(listed)
            .map_err(|_| Error::invalid("the function states a size of its launch that none can have"))?;
    }
    Ok(Some(sizes))
}
