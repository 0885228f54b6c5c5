//! Which certificate authorities are trusted.

use std::io;
use std::sync::Arc;

use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};

#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, but builds with a C compiler alone"
)]
fn provider() -> Arc<CryptoProvider> {
    ring::default_provider().into()
}

/// Certificate authorities.
#[derive(Clone, Default)]
pub enum Trust {
    /// The system's, or those that `SSL_CERT_FILE` or `SSL_CERT_DIR` names.
    #[default]
    System,
    Only(Vec<CertificateDer<'static>>),
}

impl Trust {
    pub fn from_pem(pem: &[u8]) -> io::Result<Self> {
        let read: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
        let is_valid = |one: &CertificateDer| RootCertStore::empty().add(one.clone()).is_ok();
        let valid = read.ok().filter(|all| !all.is_empty() && all.iter().all(is_valid));
        valid.map(Self::Only).ok_or_else(|| {
            io::Error::other(
                "it is not PEM certificates, which begin with -----BEGIN CERTIFICATE-----",
            )
        })
    }

    fn authorities(&self) -> Vec<CertificateDer<'static>> {
        match self {
            Self::System => rustls_native_certs::load_native_certs().certs,
            Self::Only(authorities) => authorities.clone(),
        }
    }

    pub(super) fn client_config(&self) -> Result<ClientConfig, rustls::Error> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(self.authorities());
        let builder = ClientConfig::builder_with_provider(provider());
        Ok(builder
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots)
            .with_no_client_auth())
    }
}
