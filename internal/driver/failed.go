package driver

import "errors"

// FailedError is the error of a single run of an agent, such as a consultation, whose turn ended in a Failure.
type FailedError struct{ Failure }

func (e FailedError) Error() string { return e.Message }

// FailureOf returns the Failure in an error. Any other error, such as a missing program, is Unrecognised.
func FailureOf(err error) Failure {
	var failed FailedError
	if errors.As(err, &failed) {
		return failed.Failure
	}
	return Failure{Cause: Unrecognised, Message: err.Error()}
}
