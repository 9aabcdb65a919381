//! Reads calls of functions, of intrinsics and of inline assembly.

use super::attributes::string;
use super::reader::{Draft, Reader};
use super::scanner::unescape;
use super::types::is_void;
use crate::syntax::{Attr, Attributes, TypeKind, ValueId};
use std::sync::Arc;
use warpcheck_ir::Result;

impl<'a> Reader<'a> {
    /// Reads what follows `call`. A call through a pointer has that as its first operand, and no `callee`.
    pub fn call(&mut self) -> Result<Draft<'a>> {
        let mut draft = Draft::new("call");
        self.flags(&mut draft.attributes)?;
        self.up_to_result_type(&mut draft.attributes)?;
        let ty = self.ty()?;
        let result = match ty.kind() {
            TypeKind::Function { results, .. } => results[0].clone(),
            _ => ty,
        };
        draft.result = Some(result).filter(|result| !is_void(result));

        if self.s.peek() == b'@' {
            let name = self.s.name(b'@')?;
            let callee = Attr::Symbol([self.intern(name)].into());
            self.set(&mut draft.attributes, "callee", callee);
        } else if self.s.eat_word("asm") {
            self.assembly(&mut draft)?;
        } else {
            let pointer = self.pointer_type(0);
            draft.operands.push(if self.s.peek() == b'%' { self.use_any_value()? } else { self.operand(&pointer)? });
        }

        self.s.expect(b'(')?;
        let mut metadata = Vec::new();
        let arguments = self.list(b')', |reader| reader.argument(&mut metadata))?;
        let (operands, attributes): (Vec<_>, Vec<_>) = arguments.into_iter().flatten().unzip();
        draft.operands.extend(operands);
        self.set_value_attributes(&mut draft.attributes, "arg_attrs", attributes);
        if !metadata.is_empty() {
            self.set(&mut draft.attributes, "metadata", Attr::Array(metadata.into()));
        }

        self.call_attributes()?;
        if self.s.peek_on_line() == b'[' {
            self.bundles(&mut draft)?;
        }
        Ok(draft)
    }

    /// Reads the linkage, the calling convention and the result's attributes.
    pub fn up_to_result_type(&mut self, attributes: &mut Attributes) -> Result<()> {
        loop {
            let of_result = self.value_attributes()?;
            self.set_value_attributes(attributes, "res_attrs", vec![of_result]);
            if self.starts_type() {
                return Ok(());
            }
            match self.s.word().map_err(|_| self.s.expected("a type"))? {
                "ptx_kernel" => self.set(attributes, "ptx_kernelcc", Attr::Unit),
                "amdgpu_kernel" => self.set(attributes, "amdgpu_kernelcc", Attr::Unit),
                "spir_kernel" => self.set(attributes, "spir_kernelcc", Attr::Unit),
                _ => self.skip_parameters()?,
            }
        }
    }

    /// Sets `arg_attrs` or `res_attrs`, unless no value has any.
    pub fn set_value_attributes(&mut self, attributes: &mut Attributes, name: &'a str, list: Vec<Attributes>) {
        if list.iter().any(|of_value| !of_value.0.is_empty()) {
            let list = list.into_iter().map(|of_value| Attr::Dictionary(Arc::new(of_value))).collect();
            self.set(attributes, name, Attr::Array(list));
        }
    }

    /// An argument that is metadata is no operand. Its strings go to `metadata`.
    fn argument(&mut self, metadata: &mut Vec<Attr>) -> Result<Option<(ValueId, Attributes)>> {
        if self.s.eat_word("metadata") {
            if self.s.peek() == b'!' {
                let node = self.node(1)?;
                let strings = node.array().unwrap_or(std::slice::from_ref(&node));
                metadata.extend(strings.iter().filter(|string| string.text().is_some()).cloned());
            } else {
                let ty = self.ty()?;
                if self.s.peek() == b'%' {
                    self.s.local()?;
                } else {
                    self.constant(&ty)?;
                }
            }
            return Ok(None);
        }
        let ty = self.ty()?;
        let attributes = self.value_attributes()?;
        Ok(Some((self.operand(&ty)?, attributes)))
    }

    /// None of the attributes after a call's arguments changes a run.
    fn call_attributes(&mut self) -> Result<()> {
        if self.s.peek_on_line() == b'#' {
            return self.s.name(b'#').map(drop);
        }
        self.function_attributes(&mut Attributes::default())
    }

    fn assembly(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        draft.name = "inline_asm";
        while self.s.peek() != b'"' {
            self.s.word()?;
        }
        let text = Attr::String(unescape(self.s.string()?).into());
        self.set(&mut draft.attributes, "asm_string", text);
        self.s.expect(b',')?;
        let constraints = string(self.s.string()?);
        self.set(&mut draft.attributes, "constraints", constraints);
        Ok(())
    }

    /// Only the bundles of `llvm.assume` are kept. Their operands follow its condition.
    fn bundles(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        if draft.attributes.get("callee").and_then(Attr::text) != Some("llvm.assume") {
            return self.s.skip_brackets();
        }
        self.s.expect(b'[')?;
        let mut sizes = Vec::new();
        let tags = self.list(b']', |reader| {
            let tag = string(reader.s.string()?);
            reader.s.expect(b'(')?;
            let operands = reader.list(b')', Reader::typed_operand)?;
            sizes.push(operands.len() as i64);
            draft.operands.extend(operands.into_iter().map(|(_, operand)| operand));
            Ok(tag)
        })?;
        self.set(&mut draft.attributes, "op_bundle_tags", Attr::Array(tags.into()));
        self.set(&mut draft.attributes, "op_bundle_sizes", Attr::of_ints(sizes));
        Ok(())
    }
}
