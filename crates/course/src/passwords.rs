//! Passwords, hashed with Argon2id at its recommended cost.

use std::sync::LazyLock;

use argon2::password_hash::phc::PasswordHash;
use argon2::{Argon2, PasswordHasher, PasswordVerifier};

use crate::error::{CourseError, CourseResult};

const LENGTHS: std::ops::RangeInclusive<usize> = 10..=200;

pub fn hash(password: &str, login: &str) -> CourseResult<String> {
    if !LENGTHS.contains(&password.chars().count()) {
        return Err(CourseError::invalid(format!(
            "a password has from {} to {} characters",
            LENGTHS.start(),
            LENGTHS.end()
        )));
    } else if password.trim().to_lowercase() == login {
        return Err(CourseError::invalid("the password must not be the login"));
    }
    Ok(Argon2::default().hash_password(password.as_bytes()).map_err(CourseError::unavailable)?.to_string())
}

/// Without a hash it takes as long, so that the time does not tell which logins exist.
pub fn is_right(password: &str, hash: Option<&str>) -> bool {
    static DECOY: LazyLock<String> =
        LazyLock::new(|| self::hash("stands in for none", "").unwrap_or_default());
    let fits = PasswordHash::new(hash.unwrap_or_else(|| &DECOY))
        .is_ok_and(|parsed| Argon2::default().verify_password(password.as_bytes(), &parsed).is_ok());
    fits && hash.is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_password_fits_its_salted_hash_and_nothing_fits_none() {
        let [first, second] = [(); 2].map(|()| hash("correct horse", "ann").unwrap());
        assert!(first.starts_with("$argon2id$") && first != second);
        assert!(is_right("correct horse", Some(&first)) && !is_right("Correct horse", Some(&first)));
        assert!(!is_right("stands in for none", None));
    }
}
