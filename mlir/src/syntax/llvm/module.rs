//! Reads a module: its functions, its globals, and what it says about its target and its kernels.

use super::attributes::string;
use super::body::Body;
use super::constants::Constant;
use super::reader::{Draft, Reader};
use super::scanner::Scanner;
use super::types::{address_space, is_void};
use crate::syntax::{Attr, Attributes, Block, OpTable, Operation, Region, Tree, Type, TypeKind};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use warpcheck_ir::{Error, Result, Span};

pub fn parse<'a>(text: &'a str, table: &'static OpTable, max_depth: usize) -> Result<Tree<'a>> {
    let mut reader = Reader::new(text, table, max_depth);
    let mut ops = Vec::new();
    while !reader.s.at_end() {
        ops.extend(reader.statement()?);
    }
    reader.apply_annotations(&mut ops)?;
    let module = Draft { attributes: reader.module_attributes()?, ..Draft::new("module") };
    let mut module = reader.build(module, None, Span::default());
    module.regions.push(Region { blocks: vec![Block { args: Vec::new(), ops }] });
    reader.tree.ops.push(module);
    Ok(reader.tree)
}

impl<'a> Reader<'a> {
    fn statement(&mut self) -> Result<Option<Operation>> {
        let start = self.s;
        let (name, read) = match self.s.peek_word() {
            "define" | "declare" => ("func", self.function()),
            _ if self.s.peek() == b'@' => ("mlir.global", self.global()),
            // `Index` has read those of these lines that matter.
            "target" | "attributes" | "source_filename" | "module" | "uselistorder" | "uselistorder_bb" => {
                self.s.skip_line();
                return Ok(None);
            }
            _ if matches!(self.s.peek(), b'!' | b'%' | b'$' | b'^') || self.s.text[self.s.at..].starts_with("//") => {
                self.s.skip_line();
                return Ok(None);
            }
            _ => return Err(self.s.expected("a function, a global or another part of a module")),
        };
        self.body = Body::default();
        match read {
            Ok(op) => Ok(Some(Operation { end: self.s.last_end as u32, ..op })),
            Err(error) => self.skip_unreadable(name, start, error).map(Some),
        }
    }

    /// Skips the function or the global at `start`, and makes an op that reports `error` if it is used.
    fn skip_unreadable(&mut self, name: &'a str, start: Scanner<'a>, error: Error) -> Result<Operation> {
        let first_line = &start.text[start.at..start.line_end(start.at)];
        let symbol = first_line.find('@').and_then(|at| Scanner::new(start.text, start.at + at).name(b'@').ok());
        let Some(symbol) = symbol else { return Err(error) };
        self.s = start;
        self.s.skip_line();
        if first_line.starts_with("define") && !first_line.trim_end().ends_with('}') {
            while !self.s.eat(b'}') {
                if self.s.at_end() || self.s.peek_word() == "define" {
                    return Err(error);
                }
                self.s.skip_line();
            }
        }
        let mut draft = Draft::new(name);
        self.set(&mut draft.attributes, "sym_name", string(symbol));
        if first_line.contains("_kernel ") {
            self.set(&mut draft.attributes, "ptx_kernelcc", Attr::Unit);
        }
        let span = Span::new(start.at as u32, (start.at + first_line.len()) as u32);
        Ok(Operation {
            unreadable: Some(Box::new(error)),
            end: self.s.last_end as u32,
            ..self.build(draft, None, span)
        })
    }

    fn function(&mut self) -> Result<Operation> {
        let start = self.s.at;
        let has_body = self.s.word()? == "define";
        let mut draft = Draft::new("func");
        let attributes = &mut draft.attributes;
        while self.s.peek() == b'!' {
            self.attachment(attributes)?;
        }
        self.up_to_result_type(attributes)?;
        let result = self.ty()?;
        let results = if is_void(&result) { Vec::new() } else { vec![result] };
        let name = self.s.name(b'@')?;
        self.set(attributes, "sym_name", string(name));
        let span = self.s.span_from(start);

        self.s.expect(b'(')?;
        let parameters = self.list(b')', |reader| {
            if reader.s.eat_word("...") {
                return Ok(None);
            }
            let ty = reader.ty()?;
            let attributes = reader.value_attributes()?;
            let start = reader.s.at;
            let name = if reader.s.peek() == b'%' { Some(reader.s.local()?) } else { None };
            Ok(Some((reader.define(name, reader.s.span_from(start), ty)?, attributes)))
        })?;
        let (arguments, of_arguments): (Vec<_>, Vec<_>) = parameters.into_iter().flatten().unzip();
        self.set_value_attributes(attributes, "arg_attrs", of_arguments);
        let inputs = arguments.iter().map(|argument| argument.ty.clone()).collect();
        self.set(attributes, "function_type", Attr::Type(Type::new(TypeKind::Function { inputs, results })));

        self.function_attributes(attributes)?;
        while self.s.peek_on_line() == b'!' {
            self.attachment(attributes)?;
        }
        let mut op = self.build(draft, None, span);
        op.regions.push(if has_body { self.function_body(arguments)? } else { Region::default() });
        Ok(op)
    }

    fn global(&mut self) -> Result<Operation> {
        let start = self.s.at;
        let mut draft = Draft::new("mlir.global");
        let attributes = &mut draft.attributes;
        let name = self.s.name(b'@')?;
        let span = self.s.span_from(start);
        self.set(attributes, "sym_name", string(name));
        self.s.expect(b'=')?;
        let mut has_initializer = true;
        loop {
            match self.s.word()? {
                "global" => break,
                "constant" => {
                    self.set(attributes, "constant", Attr::Unit);
                    break;
                }
                "external" | "extern_weak" => has_initializer = false,
                "addrspace" => {
                    let space = address_space(self.index.triple, self.s.number_in_brackets()?);
                    self.set(attributes, "addr_space", Attr::Int(space.into(), None));
                }
                word @ ("alias" | "ifunc") => {
                    return Err(Error::unsupported(format!("warpcheck cannot run `@{name}`, an {word}")).at(span));
                }
                _ => self.skip_parameters()?,
            }
        }
        let ty = self.ty()?;
        self.set(attributes, "global_type", Attr::Type(ty.clone()));
        let mut initializer = Region::default();
        let value = if has_initializer { Some(self.constant(&ty)?) } else { None };
        match value {
            Some(Constant::Data(value)) if value.keyword() != Some("poison") => self.set(attributes, "value", value),
            Some(Constant::Computed(value)) => {
                let end = self.build(Draft { operands: [value][..].into(), ..Draft::new("return") }, None, span);
                let ops = self.body.hoisted.drain(..).chain(self.body.ops.drain(..)).chain([end]).collect();
                initializer.blocks.push(Block { args: Vec::new(), ops });
            }
            _ => {}
        }
        if !self.s.starts_line {
            self.s.skip_line();
        }
        Ok(Operation { regions: vec![initializer], ..self.build(draft, None, span) })
    }

    fn module_attributes(&mut self) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        let triple = self.index.triple;
        self.set(&mut attributes, "llvm.target_triple", string(triple));
        // Newer versions name the chip in the triple: `amdgpu9.42` is gfx942.
        if let Some(version) = triple.split('-').next().and_then(|architecture| architecture.strip_prefix("amdgpu")) {
            self.set(&mut attributes, "target_cpu", string(&format!("gfx{}", version.replace('.', ""))));
        }
        let mut flags = Attributes::default();
        for flag in self.named_metadata("llvm.module.flags")? {
            if let Some([_, name, value]) = flag.array()
                && let Some(name) = name.text()
            {
                flags.0.push((name.into(), value.clone()));
            }
        }
        self.set(&mut attributes, "llvm.module_flags", Attr::Dictionary(Arc::new(flags)));
        Ok(attributes)
    }

    /// Before LLVM 21, `!nvvm.annotations` marks the kernels and states their sizes.
    fn apply_annotations(&mut self, ops: &mut [Operation]) -> Result<()> {
        let annotations = self.named_metadata("nvvm.annotations")?;
        let mut by_function: FxHashMap<&str, Vec<(&str, i64)>> = FxHashMap::default();
        for (function, pairs) in annotations.iter().filter_map(|annotation| annotation.array()?.split_first()) {
            let pairs = pairs.as_chunks().0.iter().filter_map(|[key, value]| key.text().zip(value.int()));
            by_function.entry(function.text().unwrap_or_default()).or_default().extend(pairs);
        }
        for op in ops {
            let Some(pairs) = op.symbol().and_then(|name| by_function.get(name)) else { continue };
            let value_of = |key: &str| pairs.iter().find(|pair| pair.0 == key).map(|pair| pair.1);
            if value_of("kernel") == Some(1) {
                self.set(&mut op.attributes, "ptx_kernelcc", Attr::Unit);
            }
            for (key, name) in [("reqntid", "nvvm.reqntid"), ("maxntid", "nvvm.maxntid")] {
                let sizes = ["x", "y", "z"].map(|axis| value_of(&format!("{key}{axis}")));
                if sizes.iter().any(Option::is_some) {
                    self.set(&mut op.attributes, name, Attr::of_ints(sizes.map(|size| size.unwrap_or(1))));
                }
            }
        }
        Ok(())
    }
}
