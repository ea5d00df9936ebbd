//! Keeps one address from taking all of a listener's connections.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use parking_lot::Mutex;

type Counts = Arc<Mutex<HashMap<IpAddr, usize>>>;

pub struct AddressLimit {
    most: usize,
    counts: Counts,
}

/// A connection's place, until this is dropped.
pub struct Admission {
    address: IpAddr,
    counts: Counts,
}

impl AddressLimit {
    pub fn new(most: usize) -> Self {
        Self { most, counts: Counts::default() }
    }

    /// This machine has no limit, since all who come through a proxy on it have its address.
    pub fn admit(&self, address: IpAddr) -> Option<Admission> {
        let address = address.to_canonical();
        let mut counts = self.counts.lock();
        let count = counts.entry(address).or_default();
        (*count < self.most || address.is_loopback()).then(|| {
            *count += 1;
            Admission { address, counts: Arc::clone(&self.counts) }
        })
    }
}

impl Drop for Admission {
    fn drop(&mut self) {
        let mut counts = self.counts.lock();
        match counts.get_mut(&self.address) {
            Some(count @ 2..) => *count -= 1,
            _ => drop(counts.remove(&self.address)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_gets_its_share_and_gets_it_back() {
        let limit = AddressLimit::new(2);
        let admit = |address: &str| limit.admit(address.parse().unwrap());
        let mut held = Vec::from(
            ["192.0.2.1", "::ffff:192.0.2.1", "192.0.2.2", "::1", "::1", "::1"]
                .map(|address| admit(address).unwrap()),
        );
        assert!(admit("192.0.2.1").is_none());
        held.remove(0);
        assert!(admit("192.0.2.1").is_some());
        held.clear();
        assert!(limit.counts.lock().is_empty());
    }
}
