use winterfell::crypto::hashers::{Blake3_256, Rp64_256};
use winterfell::crypto::{Digest as _, ElementHasher};
use winterfell::math::fields::f64::BaseElement;

use crate::sealed::Sealed;
use crate::{Digest, Hash};

/// The Winterfell hashers that goldleaf matches. Any other is a compile error:
///
/// ```compile_fail,E0277
/// # use winterfell::crypto::hashers::RpJive64_256;
/// fn prove(tree: goldleaf::winterfell::MerkleTree<RpJive64_256>) {}
/// ```
#[diagnostic::on_unimplemented(
    message = "goldleaf has no hash that matches `{Self}`",
    note = "it matches `Rp64_256`, and `Blake3_256` over `f64::BaseElement`"
)]
pub trait Hasher: ElementHasher<BaseField = BaseElement> + Sealed {
    /// The same hash in goldleaf.
    const HASH: Hash;

    /// A digest of goldleaf's as Winterfell's.
    fn to_stock(digest: Digest) -> Self::Digest;

    /// A digest of Winterfell's as goldleaf's.
    fn from_stock(digest: Self::Digest) -> Digest {
        Digest::from_bytes(digest.as_bytes())
    }
}

impl Sealed for Rp64_256 {}
impl Hasher for Rp64_256 {
    const HASH: Hash = Hash::Rp64;

    fn to_stock(digest: Digest) -> Self::Digest {
        digest.0.map(BaseElement::new).into()
    }
}

impl Sealed for Blake3_256<BaseElement> {}
impl Hasher for Blake3_256<BaseElement> {
    const HASH: Hash = Hash::Blake3;

    fn to_stock(digest: Digest) -> Self::Digest {
        Self::Digest::new(digest.to_bytes())
    }
}
