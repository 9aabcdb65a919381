//! Reads the types of the `spirv` dialect.

use super::Parser;
use super::scan::span;
use crate::syntax::{Name, SpirvKind, SpirvType, StructMember, Type, TypeKind};
use warpcheck_ir::{Error, Result};

/// The most types that one type may be made of.
const LARGEST_TREE: usize = 1024;

impl Parser<'_> {
    /// Reads the parameters of the type `!spirv.<name>`, whose text begins at `start`.
    pub(super) fn spirv_type(&mut self, name: &str, start: usize) -> Result<TypeKind> {
        self.expect("<")?;
        let kind = match name {
            "ptr" => self.spirv_pointer()?,
            "rtarray" => self.spirv_array(None)?,
            "array" | "matrix" => {
                let [length] = self.spirv_sizes()?;
                self.spirv_array(Some(length as u64))?
            }
            "coopmatrix" => self.cooperative_matrix()?,
            _ => {
                let is_identified = self.peek() != b'(' && self.word().is_ok();
                if is_identified && self.eat(">") {
                    // A recursive struct names itself. An unnamed type matches the struct that is meant.
                    return Ok(Type::named("").kind().clone());
                }
                self.eat(",");
                self.spirv_struct()?
            }
        };
        self.expect(">")?;
        let ty = SpirvType::new(kind, self.text[start..self.last_end].into());
        if ty.tree_size > LARGEST_TREE {
            let message = format!("warpcheck cannot read a type that is made of over {LARGEST_TREE} others");
            return Err(Error::unsupported(message).at(span(start, self.last_end)));
        }
        Ok(TypeKind::Spirv(ty))
    }

    fn spirv_pointer(&mut self) -> Result<SpirvKind> {
        let pointee = self.ty()?;
        Ok(SpirvKind::Pointer { pointee, storage_class: self.word_after_comma()? })
    }

    fn spirv_array(&mut self, length: Option<u64>) -> Result<SpirvKind> {
        let element = self.ty()?;
        let mut stride = None;
        if self.eat(",") {
            self.expect("stride")?;
            self.expect("=")?;
            stride = Some(self.byte_count()?);
        }
        Ok(SpirvKind::Array { length, element, stride })
    }

    fn cooperative_matrix(&mut self) -> Result<SpirvKind> {
        let shape = self.spirv_sizes()?;
        let element = self.ty()?;
        let scope = self.word_after_comma()?;
        let role = self.word_after_comma()?;
        Ok(SpirvKind::CooperativeMatrix { shape, element, scope, role })
    }

    /// `(type [offset, Decoration], …), Decoration`.
    fn spirv_struct(&mut self) -> Result<SpirvKind> {
        let mut decorations = Vec::new();
        let members = self.list("()", |p| {
            let mut member = StructMember { ty: p.ty()?, offset: None };
            if p.peek() == b'[' {
                p.list("[]", |p| {
                    if p.sees_number() {
                        member.offset = Some(p.byte_count()?);
                    } else {
                        decorations.push(p.decoration()?);
                    }
                    Ok(())
                })?;
            }
            Ok(member)
        })?;
        while self.eat(",") {
            decorations.push(self.decoration()?);
        }
        Ok(SpirvKind::Struct { members, decorations })
    }

    /// The name of a decoration. Its value is skipped.
    fn decoration(&mut self) -> Result<Name> {
        let name = self.word()?;
        if self.eat("=") {
            self.typed_attribute()?;
        }
        Ok(self.intern(name))
    }

    fn spirv_sizes<const N: usize>(&mut self) -> Result<[i64; N]> {
        let sizes = self.dimensions()?.shape.try_into().ok();
        sizes.filter(|sizes: &[i64; N]| sizes.iter().all(|&size| size > 0)).ok_or_else(|| self.expected("a size"))
    }

    fn byte_count(&mut self) -> Result<u64> {
        let count = u32::try_from(self.integer()?).map_err(|_| self.expected("a number of bytes"))?;
        Ok(count.into())
    }

    fn word_after_comma(&mut self) -> Result<Name> {
        self.expect(",")?;
        let word = self.word()?;
        Ok(self.intern(word))
    }
}
