package card

// Passing reports whether err is worth a retry.
//
// Deprecated: Use [IsTransient].
func Passing(err error) bool { return IsTransient(err) }
