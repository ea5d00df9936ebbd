//! Limits on guessing passwords.

use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use crate::error::{CourseError, CourseResult};

const fn count(value: u32) -> NonZeroU32 {
    NonZeroU32::new(value).unwrap()
}

pub struct Guesses {
    of_login_from_address: DefaultKeyedRateLimiter<(String, IpAddr)>,
    /// It refills faster than one address can drain it, so that one cannot lock a person out everywhere.
    of_login: DefaultKeyedRateLimiter<String>,
    /// With room for a class behind one router.
    from_address: DefaultKeyedRateLimiter<IpAddr>,
}

/// One machine has a whole /64 of IPv6.
fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        other => other,
    }
}

impl Guesses {
    pub fn new() -> Self {
        Self {
            of_login_from_address: RateLimiter::keyed(Quota::per_minute(count(1)).allow_burst(count(10))),
            of_login: RateLimiter::keyed(Quota::per_minute(count(2)).allow_burst(count(100))),
            from_address: RateLimiter::keyed(Quota::per_minute(count(30)).allow_burst(count(600))),
        }
    }

    /// Counts an attempt, right or wrong.
    pub fn admit(&self, login: &str, address: IpAddr) -> CourseResult {
        let address = network(address);
        let is_admitted = self.from_address.check_key(&address).is_ok()
            && self.of_login_from_address.check_key(&(login.to_owned(), address)).is_ok()
            && self.of_login.check_key(&login.to_owned()).is_ok();
        let refusal = || {
            CourseError::TooMany(
                "too many attempts; wait a minute, or ask a teacher for a new link".to_owned(),
            )
        };
        is_admitted.then_some(()).ok_or_else(refusal)
    }

    /// Frees what is kept of those who have all their attempts in hand again.
    pub fn forget_idle(&self) {
        self.of_login_from_address.retain_recent();
        self.of_login.retain_recent();
        self.from_address.retain_recent();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_address_cannot_lock_a_login_out_and_many_get_a_hundred_guesses() {
        let guesses = Guesses::new();
        let admitted = |address: &dyn Fn(u8) -> String| {
            (0..200).filter(|&each| guesses.admit("ann", address(each).parse().unwrap()).is_ok()).count()
        };
        assert_eq!(admitted(&|each| format!("2001:db8::{each}")), 10);
        assert_eq!(admitted(&|each| format!("192.0.2.{each}")), 90);
    }
}
