/** Something that the operator can mend. Its message is one line that names the cause and the remedy. */
export class OperatorError extends Error {}

/** A bounded memory is full. The request is refused, because forgetting early would admit replays. */
export class OverloadError extends Error {}
