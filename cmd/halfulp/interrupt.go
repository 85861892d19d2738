package main

import (
	"context"
	"io"
)

// untilCancelled waits for work that cannot itself be stopped, such as reading a terminal.
// If ctx ends first, the work is left to die with the process, so it must write nothing.
func untilCancelled[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, none T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// cancellableWriter fails once its context has ended.
type cancellableWriter struct {
	ctx context.Context
	w   io.Writer
}

func (c cancellableWriter) Write(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(p)
}
