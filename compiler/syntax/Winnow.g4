// The grammar of Winnow. No decision needs more than two tokens of lookahead.
//
// The parser does not read the lexer's tokens directly. Tokens.cpp first drops the line breaks that
// end nothing, and tells apart the brackets that only their contents or successors distinguish.
grammar Winnow;

tokens {
  OpenRecord, // the `{` of `{}` and of `{ name: ...`
  OpenIndices // the `(` of `(...) =>`
}

spec : (statement End)* EOF ;

// Statements.

statement
  : importFile | param | classes | let | binding | source | models | function | externFunction
  | report | write | print | require | train | exportKernel
  ;

importFile     : Import Text ;
param          : Param parameter ;
classes        : Classes expr (',' expr)* ;
let            : Let name '=' expr ;
binding        : (Data | Noise) name '=' expr ;
source         : Source name '=' vote ;
vote           : value=expr (If condition=expr (Else vote)?)? ;
models         : Model names '=' expr ;
function       : (Fn | Loss | Schedule) name definition ;
externFunction : Extern Io? Fn name parameters ('->' type (',' type)*)? ;
report         : Report (name '=')? expr ;
write          : Write value=expr To path=expr ;
print          : Print expr (',' expr)* ;
require        : Require expr (',' expr)* ;
train          : Train names On data=expr For epochs=expr Epochs clauses ;
exportKernel   : Export Kernel name parameters (clauses | '=' expr) ;

clauses : ('{' | OpenRecord) (clause (End clause)*)? '}' ;
clause
  : (Select | Minimize | Ignore | Optimizer | Batch | Augment | Validate | Patience) expr
  | (Remember | Refresh) name '=' expr
  | report | print
  ;

definition : parameters ('=' expr | block | record) ;
parameters : '(' (parameter (',' parameter)* ','?)? ')' ;
parameter  : name (':' type)? ('=' expr)? ;
type       : name ('[' size (',' size)* ','? ']')? ;
size       : name | Integer ;

// Expressions, from the tightest to the loosest.

expr
  : expr arguments                                                # call
  | expr subscripts                                               # subscripted
  | expr '.' name                                                 # member
  | <assoc=right> expr symbol='^' expr                            # operation
  | symbol='-' expr                                               # operation
  | expr symbol=('*' | '/' | '//' | '%') expr                     # operation
  | expr symbol=('+' | '-') expr                                  # operation
  | expr symbol=('==' | '!=' | '<' | '<=' | '>' | '>=') expr      # comparison
  | expr symbol=Matches expr                                      # comparison
  | expr MatchesPattern                                           # patternMatch
  | symbol=Not expr                                               # operation
  | expr symbol=And expr                                          # operation
  | expr symbol=Or expr                                           # operation
  | If condition=expr Then yes=expr Else no=expr                  # conditional
  | (name | indices) '=>' expr                                    # comprehension
  | Fn definition                                                 # lambda
  | (Integer | Real | Text | True | False)                        # literal
  | name                                                          # reference
  | (group | list | record | block)                               # bracketed
  ;

arguments  : '(' (argument (',' argument)* ','?)? ')' ;
argument   : (name ':')? expr ;
subscripts : '[' subscript (',' subscript)* ','? ']' ;
subscript  : ':' | expr ;
indices    : OpenIndices index (',' index)* ','? ')' ;
index      : name ('<' expr)? ;
group      : '(' expr ')' ;
list       : '[' (expr (For name In expr | (',' expr)* ','?))? ']' ;
record     : OpenRecord (field ((',' | End) field)* ','?)? '}' ;
field      : name ':' expr ;
block      : '{' (step End)* expr '}' ;
step       : let | source | require | print | train ;

names : name (',' name)* ;
name
  : Identifier | Augment | Batch | Classes | Data | Epochs | Export | Extern | Ignore | Import | Io
  | Kernel | Loss | Minimize | Model | Noise | On | Optimizer | Param | Patience | Refresh
  | Remember | Report | Schedule | Select | Source | To | Train | Validate | Write
  ;

// Tokens. Tokens.h tests for the kinds below by range, so each kind stays together.

// Reserved words.
And     : 'and' ;
Or      : 'or' ;
Not     : 'not' ;
If      : 'if' ;
Then    : 'then' ;
Else    : 'else' ;
True    : 'true' ;
False   : 'false' ;
For     : 'for' ;
In      : 'in' ;
Matches : 'matches' ;
Fn      : 'fn' ;
Let     : 'let' ;
Print   : 'print' ;
Require : 'require' ;

// Words that are keywords only where a statement or a clause expects one, and names elsewhere.
Augment    : 'augment' ;
Batch      : 'batch' ;
Classes    : 'classes' ;
Data       : 'data' ;
Epochs     : 'epochs' ;
Export     : 'export' ;
Extern     : 'extern' ;
Ignore     : 'ignore' ;
Import     : 'import' ;
Io         : 'io' ;
Kernel     : 'kernel' ;
Loss       : 'loss' ;
Minimize   : 'minimize' ;
Model      : 'model' ;
Noise      : 'noise' ;
On         : 'on' ;
Optimizer  : 'optimizer' ;
Param      : 'param' ;
Patience   : 'patience' ;
Refresh    : 'refresh' ;
Remember   : 'remember' ;
Report     : 'report' ;
Schedule   : 'schedule' ;
Select     : 'select' ;
Source     : 'source' ;
To         : 'to' ;
Train      : 'train' ;
Validate   : 'validate' ;
Write      : 'write' ;
Identifier : [a-zA-Z_] [a-zA-Z_0-9]* ;

// Arithmetic, then comparisons.
Plus         : '+' ;
Minus        : '-' ;
Times        : '*' ;
Divide       : '/' ;
FloorDivide  : '//' ;
Remainder    : '%' ;
Power        : '^' ;
Equal        : '==' ;
NotEqual     : '!=' ;
Less         : '<' ;
LessEqual    : '<=' ;
Greater      : '>' ;
GreaterEqual : '>=' ;

OpenParen    : '(' ;
CloseParen   : ')' ;
OpenBracket  : '[' ;
CloseBracket : ']' ;
OpenBrace    : '{' ;
CloseBrace   : '}' ;
Assign       : '=' ;
MapsTo       : '=>' ;
Returns      : '->' ;
Comma        : ',' ;
Colon        : ':' ;
Dot          : '.' ;
End          : [;\n] ;

Integer : Digits ;
Real    : Digits? '.' Digits Exponent? | Digits Exponent ;
Text    : '"' Character* '"' ;
Comment : '#' ~[\r\n]* ;
Space   : [ \t\r]+ -> skip ;

// Only after `matches` does a slash open a pattern, so the two make one token.
MatchesPattern : OpenPattern '/' [a-zA-Z]* ;

// Mistakes. No rule accepts them, and ExplainFailure.cpp has a sentence for each.
MalformedNumber     : [0-9] [a-zA-Z_0-9.]* ;
UnterminatedText    : '"' Character* ;
UnterminatedPattern : OpenPattern ;
Foreign             : '**' | '&&' | '||' | . ;

fragment Digits      : [0-9]+ ('_' [0-9]+)* ;
fragment Exponent    : [eE] [+\-]? [0-9]+ ;
fragment Character   : ~["\\\r\n] | '\\' ~[\r\n] ;
fragment OpenPattern : 'matches' [ \t]* '/' (~[/\\\r\n] | '\\' ~[\r\n])* ;
