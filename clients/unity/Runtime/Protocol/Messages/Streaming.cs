using System;

namespace Mindgate
{
    [Serializable]
    internal sealed class Token
    {
        public string text = "";
    }

    [Serializable]
    internal sealed class Interruption
    {
        public int sentences_heard;
    }
}
