package stage

import "github.com/redraft/redraft/internal/loop"

// screen asks a cheap model what the reviewer would be asked.
type screen struct{}

func (screen) Prepare(in Input) Request { return Request{Model: new(in.askVerdict())} }

// Apply asks once more after a reply that is no verdict. After a second, the draft goes to the reviewer.
func (screen) Apply(in Input, response Response) (Result, error) {
	screened, texts := loop.Screen{Call: &response.Call}, loop.Texts{}
	if said, err := Verdict(response.Reply, in.draft()); err != nil && in.Job.Failures == 0 {
		return Result{}, err
	} else if err != nil {
		screened.Error = err.Error()
	} else {
		screened.Verdict = new(in.keepVerdict(texts, "screen-", said))
	}
	return Result{Change: func(job *loop.Job) { job.Screened(screened) }, Texts: texts}, nil
}
