package loop

// SendBack gives a job whose change was left out exactly one more attempt, from a later state of its project.
func (j *Job) SendBack(rebase Rebase) {
	j.RestartFrom(rebase)
	j.Granted = len(j.History) + 1 - j.Rules.Attempts
	j.SentBack++
}

// RestartFrom is [Job.Restart] from a later state of the job's project.
func (j *Job) RestartFrom(rebase Rebase) {
	j.Restart()
	j.Rebase = &rebase
}

// MaySendBack reports whether the job has been sent back fewer times than its task's max_retries.
func (j *Job) MaySendBack() bool { return j.SentBack < j.Rules.Attempts-1 }
